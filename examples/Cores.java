import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * One thread for each core builds binary trees and throws them away. Each core allocates from a buffer of its own,
 * and all of them stop to collect together when the young generation is full.
 *
 * <pre>ibrik run --cpus 4 -Xmx64m -Xlog:gc examples/Cores.java</pre>
 */
public class Cores {
    private static final int TREES = 100;
    private static final int DEPTH = 12;

    record Tree(Tree left, Tree right) {
        static Tree grow(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(grow(depth - 1), grow(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    private static void work() {
        Tree keeper = Tree.grow(DEPTH);
        long nodes = 0;
        for (int i = 0; i < TREES; i++) {
            nodes += Tree.grow(DEPTH).size();
        }
        System.out.println(Thread.currentThread().getName() + " made " + nodes + " nodes and kept " + keeper.size());
    }

    public static void main(String[] arguments) throws InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        System.out.println(System.getProperty("java.vm.name") + " on " + cores + " cores");
        List<Thread> workers = new ArrayList<>();
        for (int i = 1; i <= cores; i++) {
            workers.add(new Thread(Cores::work, "worker " + i));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) {
            worker.join();
        }
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            System.out.println(collector.getName() + ": " + collector.getCollectionCount() + " collections");
        }
    }
}
