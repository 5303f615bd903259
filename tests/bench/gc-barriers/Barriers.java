// options: -Xmixed
// options: -Xint
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** Work that loads and stores references all the time and hardly allocates, so that no collector has to run. */
public class Barriers {
    private static final int STEPS = Integer.getInteger("steps", 2_000_000);
    private static final int SIZE = 4096, ROUNDS = 12;

    static final class Node {
        Node next, other;
        int key;
    }

    private final Node[] nodes = new Node[SIZE], copies = new Node[SIZE];
    private final TreeMap<Node, Node> tree = new TreeMap<>(Comparator.comparingInt(node -> node.key));
    private final WeakReference<?>[] weak = new WeakReference<?>[SIZE];

    Barriers() {
        SplittableRandom random = new SplittableRandom(1);
        Arrays.setAll(nodes, i -> new Node());
        Arrays.setAll(weak, i -> new WeakReference<>(nodes[i]));
        for (Node node : nodes) {
            node.key = random.nextInt();
            node.next = nodes[random.nextInt(SIZE)];
            node.other = nodes[random.nextInt(SIZE)];
            tree.put(node, node.next);
        }
    }

    private long load() {
        long sum = 0;
        for (int i = 0; i < STEPS; i++)
            sum += nodes[i % SIZE].next.other.next.key;
        return sum;
    }

    private long store() {
        for (int i = 0; i < STEPS; i++) {
            Node node = nodes[i % SIZE], next = node.next;
            node.next = node.other;
            node.other = next;
        }
        return nodes[0].next.key;
    }

    private long copy() {
        for (int i = 0; i < STEPS / 4; i++)
            System.arraycopy(nodes, i % (SIZE - 32), copies, i % 1024, 32);
        return copies[0].key;
    }

    private long readWeakly() {
        long sum = 0;
        for (int i = 0; i < STEPS; i++)
            sum += ((Node) weak[i % SIZE].get()).key;
        return sum;
    }

    private long updateTree() {
        long sum = 0;
        for (int i = 0; i < STEPS / 40; i++)
            sum += tree.put(nodes[i % SIZE], nodes[i * 7 % SIZE]).key;
        return sum;
    }

    private static void measure(String name, LongSupplier work) {
        long best = Long.MAX_VALUE, checksum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            long start = System.nanoTime();
            checksum += work.getAsLong();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.printf(Locale.ROOT, "%s %d%nresult %s %.3f ms%n", name, checksum, name, best / 1e6);
    }

    public static void main(String[] arguments) {
        Barriers barriers = new Barriers();
        System.gc();
        measure("loads", barriers::load);
        measure("stores", barriers::store);
        measure("array copies", barriers::copy);
        measure("Reference.get", barriers::readWeakly);
        measure("TreeMap", barriers::updateTree);
    }
}
