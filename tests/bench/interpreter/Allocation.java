/** Short-lived objects beside long-lived ones: a persistent search tree, small value objects and arrays. */
public class Allocation extends Benchmark {
    record Tree(Tree left, int key, Tree right) {}

    record Point(double x, double y) {
        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }
    }

    private static Tree insert(Tree tree, int key) {
        if (tree == null) {
            return new Tree(null, key, null);
        }
        return key < tree.key
                ? new Tree(insert(tree.left, key), tree.key, tree.right)
                : new Tree(tree.left, tree.key, insert(tree.right, key));
    }

    private static long weigh(Tree tree, int depth) {
        return tree == null ? 0 : (long) tree.key * depth + weigh(tree.left, depth + 1) + weigh(tree.right, depth + 1);
    }

    @Override
    long round() {
        Tree tree = null;
        for (int i = 0; i < 20_000; i++) {
            tree = insert(tree, random(1_000_000));
        }
        Point position = new Point(0, 0);
        int[][] recent = new int[256][];
        for (int i = 0; i < 100_000; i++) {
            position = position.plus(new Point(i & 7, 0.5));
            recent[i & 255] = new int[i & 31];
        }
        return weigh(tree, 1) + (long) (position.x + position.y) + recent[17].length;
    }

    public static void main(String[] arguments) {
        new Allocation().measure(arguments, 170961006198L);
    }
}
