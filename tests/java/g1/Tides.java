// options: -Xmx48m -XX:+UseG1GC
// ibrik-options: -XX:+VerifyDuringGC -XX:G1ReservePercent=0 -XX:G1HeapWastePercent=0 -XX:InitiatingHeapOccupancyPercent=10 -XX:-G1UseAdaptiveIHOP
// only: hosted
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The live data rises and falls, in small and humongous objects that refer to each other across the whole heap.
 * That brings mixed collections, failed evacuations and abandoned cycles. For a long run, give it a number of seconds.
 */
public class Tides {
    private static final int SLOTS = 140_000; // so the table is humongous
    private static final int STEPS_IN_A_TIDE = 150_000;
    private static final int MOST_NODES = Integer.getInteger("nodes", 40_000);

    static final class Node {
        final long id;
        final int[] payload;
        Node neighbour;
        long neighbourId;
        WeakReference<Node> watched;
        long watchedId;

        Node(long id, int size) {
            this.id = id;
            payload = new int[size];
            payload[size - 1] = (int) id;
        }
    }

    static volatile Object sink;

    private final SplittableRandom random;
    private Node[] table = new Node[SLOTS];
    private final long[] ids = new long[SLOTS];
    private final Node[] giants = new Node[2];
    private SoftReference<Node> cached = new SoftReference<>(null);
    private long nextId = 1, checksum;

    Tides(long seed) {
        random = new SplittableRandom(seed);
    }

    private static void check(Node node, long id) {
        if (node == null ? id != 0 : node.id != id || node.payload[node.payload.length - 1] != (int) id)
            throw new AssertionError("node " + id + " is lost");
    }

    private Node at(int index) {
        Node node = table[index];
        check(node, ids[index]);
        if (node != null) {
            check(node.neighbour, node.neighbourId);
            Node watched = node.watched == null ? null : node.watched.get();
            if (watched != null)
                check(watched, node.watchedId);
            checksum = checksum * 31 + node.neighbourId;
        }
        return node;
    }

    /** A node that leaves the table lets go of its neighbour, so that no chain of them piles up. */
    private void put(int index, Node node) {
        Node old = at(index);
        if (old != null) {
            old.neighbour = null;
            old.neighbourId = 0;
        }
        table[index] = node;
        ids[index] = node == null ? 0 : node.id;
    }

    private void link(Node node, Node other) {
        if (random.nextInt(20) == 0) {
            node.watched = new WeakReference<>(other);
            node.watchedId = other.id;
        } else {
            node.neighbour = other;
            node.neighbourId = other.id;
        }
    }

    private void makeHumongous() {
        int index = random.nextInt(giants.length);
        if (giants[index] != null)
            check(giants[index], giants[index].id);
        giants[index] = new Node(nextId++, 140_000 + random.nextInt(200_000));
        cached = new SoftReference<>(giants[index]);
        if (random.nextInt(4) == 0)
            table = table.clone();
    }

    private void tide() {
        int level = 1 + random.nextInt(MOST_NODES), garbage = random.nextBoolean() ? 0 : 600;
        for (int i = level; i < MOST_NODES; i++)
            put(i * 3, null);
        for (int step = 0; step < STEPS_IN_A_TIDE; step++) {
            sink = new byte[garbage];
            Node node = at(random.nextInt(level) * 3), other = at(random.nextInt(level) * 3);
            if (node != null && other != null)
                link(node, other);
            if (garbage == 0 || step % 8 == 0)
                put(random.nextInt(level) * 3, new Node(nextId++, 1 + random.nextInt(step % 512 == 0 ? 2000 : 20)));
            if (random.nextInt(30_000) == 0)
                makeHumongous();
        }
        Node giant = cached.get();
        if (giant != null && !Arrays.asList(giants).contains(giant))
            throw new AssertionError("the soft reference has changed");
    }

    public static void main(String[] arguments) throws InterruptedException {
        long deadline = System.nanoTime() + (arguments.length > 0 ? Long.parseLong(arguments[0]) * 1_000_000_000 : 0);
        Tides[] seas = new Tides[2];
        Thread[] threads = new Thread[seas.length];
        for (int i = 0; i < seas.length; i++) {
            Tides sea = seas[i] = new Tides(Long.getLong("seed", 1) * seas.length + i);
            threads[i] = new Thread(() -> {
                for (int tides = 0; tides < 6 || System.nanoTime() - deadline < 0; tides++)
                    sea.tide();
            });
            threads[i].setUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            });
            threads[i].start();
        }
        for (int i = 0; i < seas.length; i++) {
            threads[i].join();
            System.out.println("sea " + i + ": " + seas[i].checksum);
        }
    }
}
