import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.WeakReference;
import java.util.Random;

/** Drives G1 into each of its states, and checks that the objects come through. */
public class G1Scenarios {
    static final class Node {
        final int id;
        final String name;
        final byte[] padding = new byte[100];
        Node friend;

        Node(int id) {
            this.id = id;
            name = ("node " + id).intern();
        }
    }

    static volatile Object sink;

    static void makeGarbage(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++)
            sink = new byte[1000];
    }

    static void check(boolean condition, String what) {
        if (!condition)
            throw new AssertionError(what);
    }

    static MemoryPoolMXBean pool(String name) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals(name)).findAny().get();
    }

    /** Every old region is left a quarter full, with references into it from all the others and from roots. */
    static void mixed() {
        Random random = new Random(1);
        Node[] nodes = new Node[160_000];
        int[] friends = new int[nodes.length];
        for (int i = 0; i < nodes.length; i++)
            nodes[i] = new Node(i);
        System.gc();
        for (int i = 0; i < nodes.length; i++) {
            if (i % 4 != 0)
                nodes[i] = null;
            else
                nodes[i].friend = nodes[friends[i] = random.nextInt(nodes.length) & ~3];
        }
        WeakReference<Node> weak = new WeakReference<>(nodes[4]);
        System.gc();
        long before = pool("G1 Old Gen").getUsage().getUsed();
        for (int round = 0; round < 50; round++) {
            makeGarbage(2);
            for (int i = 0; i < 100; i++) {
                int index = random.nextInt(nodes.length) & ~3;
                nodes[index].friend = nodes[friends[index] = random.nextInt(nodes.length) & ~3];
            }
        }
        for (int i = 0; i < nodes.length; i += 4)
            check(nodes[i].friend == nodes[friends[i]] && nodes[i].name == ("node " + i).intern(), "node " + i);
        check(weak.get() == nodes[4], "the weak reference");
        System.out.println("old generation halved: " + (pool("G1 Old Gen").getUsage().getUsed() < before / 2));
    }

    /** Each array is long-lived, and held by an old object, until it is dropped. */
    static void humongous() {
        long[][] holder = new long[1][];
        System.gc();
        for (int round = 0; round < 3; round++) {
            holder[0] = new long[5 << 17];
            holder[0][round] = 1;
            makeGarbage(100);
            check(holder[0][round] == 1, "the array");
            holder[0] = null;
            makeGarbage(10);
        }
        for (int i = 0; i < 100; i++)
            sink = new Object[1 << 19];
    }

    /** After a long time in which nothing survived, most of Eden does. */
    static void burst() {
        for (int round = 0; round < 5; round++) {
            makeGarbage(200);
            Node[] nodes = new Node[110_000];
            for (int i = 0; i < nodes.length; i++) {
                nodes[i] = new Node(i % 100);
                nodes[i].friend = nodes[i / 2];
                sink = new byte[50];
            }
            makeGarbage(30);
            for (int i = 0; i < nodes.length; i++)
                check(nodes[i].id == i % 100 && nodes[i].friend == nodes[i / 2], "node " + i);
        }
    }

    /** A third of a 64 MB heap turns old, and stays. */
    static void occupancy() {
        Node[] nodes = new Node[150_000];
        for (int i = 0; i < nodes.length; i++)
            nodes[i] = new Node(i % 100);
        makeGarbage(100);
        sink = nodes;
    }

    static void beans() {
        makeGarbage(100);
        System.gc();
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.println(bean.getName() + " " + (bean.getCollectionCount() > 0) + " " + String.join(", ", bean.getMemoryPoolNames()));
        System.out.println("processors " + Runtime.getRuntime().availableProcessors());
    }

    public static void main(String[] arguments) throws Exception {
        G1Scenarios.class.getDeclaredMethod(arguments[0]).invoke(null);
    }
}
