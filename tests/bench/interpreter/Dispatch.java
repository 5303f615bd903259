/** Virtual and interface calls with many receivers: evaluating and visiting expression trees. */
public class Dispatch extends Benchmark {
    interface Node {
        int evaluate(int[] variables);

        int accept(Visitor visitor);
    }

    interface Visitor {
        int visitLeaf(Node leaf);

        int visitOperation(Operation operation);
    }

    record Constant(int value) implements Node {
        @Override
        public int evaluate(int[] variables) {
            return value;
        }

        @Override
        public int accept(Visitor visitor) {
            return visitor.visitLeaf(this);
        }
    }

    record Variable(int index) implements Node {
        @Override
        public int evaluate(int[] variables) {
            return variables[index];
        }

        @Override
        public int accept(Visitor visitor) {
            return visitor.visitLeaf(this);
        }
    }

    abstract static class Operation implements Node {
        Node left;
        Node right;

        abstract int apply(int a, int b);

        @Override
        public int evaluate(int[] variables) {
            return apply(left.evaluate(variables), right.evaluate(variables));
        }

        @Override
        public int accept(Visitor visitor) {
            return visitor.visitOperation(this);
        }
    }

    static final class Sum extends Operation {
        @Override
        int apply(int a, int b) {
            return a + b;
        }
    }

    static final class Product extends Operation {
        @Override
        int apply(int a, int b) {
            return a * b;
        }
    }

    static final class Distance extends Operation {
        @Override
        int apply(int a, int b) {
            return a > b ? a - b : b - a;
        }
    }

    static final class ConstantSum implements Visitor {
        @Override
        public int visitLeaf(Node leaf) {
            return leaf instanceof Constant constant ? constant.value() : 0;
        }

        @Override
        public int visitOperation(Operation operation) {
            return operation.left.accept(this) + operation.right.accept(this);
        }
    }

    static final class Depth implements Visitor {
        @Override
        public int visitLeaf(Node leaf) {
            return 1;
        }

        @Override
        public int visitOperation(Operation operation) {
            return 1 + Math.max(operation.left.accept(this), operation.right.accept(this));
        }
    }

    private Node build(int depth) {
        if (depth == 0 || depth < 5 && random(4) == 0) {
            return random(2) == 0 ? new Constant(random(100)) : new Variable(random(3));
        }
        Operation operation = switch (random(3)) {
            case 0 -> new Sum();
            case 1 -> new Product();
            default -> new Distance();
        };
        operation.left = build(depth - 1);
        operation.right = build(depth - 1);
        return operation;
    }

    @Override
    long round() {
        Node tree = build(9);
        Visitor[] visitors = {new ConstantSum(), new Depth()};
        long sum = 0;
        for (int i = 0; i < 800; i++) {
            sum += tree.evaluate(new int[] {i, i + 1, 2 * i}) + tree.accept(visitors[i % 2]);
        }
        return sum;
    }

    public static void main(String[] arguments) {
        new Dispatch().measure(arguments, 229485533006L);
    }
}
