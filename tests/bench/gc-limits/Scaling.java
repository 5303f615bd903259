// options: -Xms2g -Xmx2g
// machine: --memory 2600M
import java.lang.ref.Reference;

/** A full pause for each live megabyte, with two amounts of live data, one ten times the other. */
public class Scaling {
    record Node(Node left, Node right, long value) {}

    private static final int NODES_IN_A_TREE = (1 << 13) - 1;

    private static Node grow(int height) {
        return height == 0 ? null : new Node(grow(height - 1), grow(height - 1), height);
    }

    private static void measure(PauseLog log, int millionsOfNodes) {
        Node[] trees = new Node[millionsOfNodes * 1_000_000 / NODES_IN_A_TREE];
        log.collect();
        for (int i = 0; i < trees.length; i++)
            trees[i] = grow(13);
        double pause = log.collect().total();
        Reference.reachabilityFence(trees);
        PauseLog.report(millionsOfNodes + " million objects: full pause per million", pause / millionsOfNodes, "ms");
    }

    public static void main(String[] arguments) {
        PauseLog log = new PauseLog();
        measure(log, 3);
        measure(log, 30);
    }
}
