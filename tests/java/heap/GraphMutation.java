// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC -XX:+VerifyDuringGC -XX:+StressConcurrentGC
// collectors
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.SplittableRandom;

/**
 * Threads change object graphs at random, and make the same changes to models that hold only numbers.
 * For a long run, give it a number of seconds, and perhaps {@code -Dseed=N -Dthreads=N -Dgraphs=N}.
 */
public class GraphMutation {
    private static final int STEPS = Integer.getInteger("steps", 12_000);
    /** Each thread takes turns at this many. With more of them, more of its stores go into old objects. */
    private static final int GRAPHS = Integer.getInteger("graphs", 1);
    private static final int STEPS_IN_A_TURN = 500;
    private static final int ROOTS = 64;
    private static final int STEPS_IN_A_GRAPH = 6000;

    static final class Node {
        final int id;
        final Node[] edges;
        final byte[] payload;
        Node link;

        Node(int id, int edgeCount, int payloadSize) {
            this.id = id;
            edges = new Node[edgeCount];
            payload = new byte[payloadSize];
            payload[payloadSize - 1] = (byte) id;
        }
    }

    /** The last of its edges is the node's link. Zero stands for null. */
    record Model(int[] edges, int hash) {}

    private final SplittableRandom random;
    private final Node[] roots = new Node[ROOTS];
    private final int[] modelRoots = new int[ROOTS];
    private Model[] models;
    private int nextId;
    private long steps, checksum;

    GraphMutation(long seed) {
        random = new SplittableRandom(seed);
    }

    private static int idOf(Node node) {
        return node == null ? 0 : node.id;
    }

    private Node create() {
        int kind = random.nextInt(400);
        Node node = new Node(nextId++, kind == 0 ? 9000 : kind < 8 ? 300 : 1 + kind % 4,
                kind == 1 ? 40_000 : 1 + random.nextInt(kind < 40 ? 3000 : 40));
        models[node.id] = new Model(new int[node.edges.length + 1], kind % 5 == 0 ? System.identityHashCode(node) : 0);
        return node;
    }

    private Node wander() {
        Node node = roots[random.nextInt(ROOTS)];
        for (int steps = random.nextInt(6); node != null && steps > 0; steps--) {
            Node next = random.nextBoolean() ? node.link : node.edges[random.nextInt(node.edges.length)];
            node = next == null ? node : next;
        }
        return node;
    }

    private void store(Node node, Node target) {
        int[] edges = models[node.id].edges();
        int index = random.nextInt(edges.length);
        edges[index] = idOf(target);
        if (index == node.edges.length)
            node.link = target;
        else
            node.edges[index] = target;
    }

    private void copyEdges(Node from, Node to) {
        int count = Math.min(from.edges.length, to.edges.length);
        int offset = to.edges.length - count;
        System.arraycopy(from.edges, 0, to.edges, offset, count);
        System.arraycopy(models[from.id].edges(), 0, models[to.id].edges(), offset, count);
    }

    private void step() {
        Node node = wander();
        int choice = random.nextInt(100);
        Node other = choice % 3 == 0 ? wander() : create();
        if (node == null || choice < 4) {
            int root = random.nextInt(ROOTS);
            roots[root] = other;
            modelRoots[root] = idOf(other);
        } else if (choice < 10 && other != null) {
            copyEdges(other, node);
        } else {
            synchronized (node) {
                Garbage.sink = new byte[1500];
                store(node, choice < 15 ? null : other);
            }
        }
    }

    private void follow(Node node, int id, BitSet seen, Deque<Node> pending) {
        if (idOf(node) != id)
            throw new AssertionError("an edge leads to " + idOf(node) + ", not to " + id);
        if (node != null && !seen.get(id)) {
            seen.set(id);
            pending.push(node);
        }
    }

    private void compare() {
        BitSet seen = new BitSet();
        Deque<Node> pending = new ArrayDeque<>();
        for (int i = 0; i < ROOTS; i++)
            follow(roots[i], modelRoots[i], seen, pending);
        while (!pending.isEmpty()) {
            Node node = pending.pop();
            Model model = models[node.id];
            if (node.payload[node.payload.length - 1] != (byte) node.id
                    || model.hash() != 0 && model.hash() != System.identityHashCode(node))
                throw new AssertionError("node " + node.id + " is damaged");
            for (int i = 0; i < node.edges.length; i++)
                follow(node.edges[i], model.edges()[i], seen, pending);
            follow(node.link, model.edges()[node.edges.length], seen, pending);
        }
        checksum = checksum * 31 + seen.hashCode();
    }

    private void startAfresh() {
        models = new Model[STEPS_IN_A_GRAPH + 1];
        nextId = 1;
        for (int i = 0; i < ROOTS; i++) {
            roots[i] = null;
            modelRoots[i] = 0;
        }
    }

    private void takeTurn() {
        for (int i = 0; i < STEPS_IN_A_TURN; i++) {
            if (steps++ % STEPS_IN_A_GRAPH == 0)
                startAfresh();
            step();
            if (random.nextInt(8000 * GRAPHS * GRAPHS) == 0)
                System.gc();
            if (steps % 2000 == 0)
                compare();
        }
    }

    private static long mutate(long seed, long deadline) {
        GraphMutation[] graphs = new GraphMutation[GRAPHS];
        Arrays.setAll(graphs, i -> new GraphMutation(seed * GRAPHS + i));
        while (graphs[0].steps < STEPS || System.nanoTime() - deadline < 0)
            for (GraphMutation graph : graphs)
                graph.takeTurn();
        return graphs[0].checksum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        long deadline = System.nanoTime() + (arguments.length > 0 ? Long.parseLong(arguments[0]) * 1_000_000_000 : 0);
        Thread[] threads = new Thread[Integer.getInteger("threads", 3)];
        long[] checksums = new long[threads.length];
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            long seed = Long.getLong("seed", 1) * threads.length + i;
            threads[i] = new Thread(() -> checksums[index] = mutate(seed, deadline));
            threads[i].setUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            });
            threads[i].start();
        }
        for (int i = 0; i < threads.length; i++) {
            threads[i].join();
            Show.value("graph " + i, checksums[i]);
        }
    }
}
