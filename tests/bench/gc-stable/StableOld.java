import java.lang.ref.Reference;
import java.util.SplittableRandom;

/**
 * Two fifths of {@code megabytes} hold small objects that never die. Beside them, results stay in a cache just long enough to
 * be promoted. They are 3% of what is allocated, so the old generation fills up again and again.
 */
public class StableOld {
    private static final int MEGABYTES = Integer.getInteger("megabytes", 512);
    private static final int TURNOVERS = Integer.getInteger("turnovers", 12);

    static final class Node {
        Node left, right;
        long value;
    }

    /** A store here keeps a compiler from optimising an allocation away. */
    static Object garbage;

    private static Node grow(int height) {
        Node node = new Node();
        node.value = height;
        if (height > 0) {
            node.left = grow(height - 1);
            node.right = grow(height - 1);
        }
        return node;
    }

    public static void main(String[] arguments) {
        Node[] lasting = new Node[MEGABYTES * 8], cache = new Node[MEGABYTES * 32];
        for (int i = 0; i < lasting.length; i++)
            lasting[i] = grow(10);
        System.gc();
        PauseLog log = new PauseLog();
        log.next();
        SplittableRandom random = new SplittableRandom(1);
        long sum = 0;
        for (int i = 0; i < TURNOVERS * cache.length; i++) {
            cache[i % cache.length] = grow(5);
            for (int j = 0; j < 48; j++)
                garbage = new byte[1000];
            sum += lasting[random.nextInt(lasting.length)].left.right.value;
        }
        System.out.println("checksum " + sum);
        log.summarize("StableOld");
        Reference.reachabilityFence(lasting);
    }
}
