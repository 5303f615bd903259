/** Small objects: trees that live long, trees that live for a while, and many that die at once. */
public class Trees extends Workload {
    static final class Node {
        Node left, right;
        int height, weight;
    }

    private final Node[] lasting = new Node[MEGABYTES];
    private final Node[] passing = new Node[MEGABYTES / 4];

    static Node grow(int height) {
        Node node = new Node();
        node.height = height;
        if (height > 0) {
            node.left = grow(height - 1);
            node.right = grow(height - 1);
            node.weight = node.left.weight + node.right.weight + 1;
        }
        return node;
    }

    @Override
    long run() {
        long sum = 0;
        for (int i = 0; i < 40 * MEGABYTES; i++) {
            if (i % 8 == 0 && i / 8 < lasting.length)
                lasting[i / 8] = grow(12);
            if (i % 4 == 0)
                passing[random(passing.length)] = grow(11);
            sum += grow(10).weight;
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        new Trees().measure();
    }
}
