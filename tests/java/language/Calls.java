/** Dispatch, including call sites that meet a new class after they have become hot. */
public class Calls {
    interface Shape {
        int sides();

        default int corners() {
            return twice() / 2;
        }

        private int twice() {
            return 2 * sides();
        }
    }

    interface Round extends Shape {
        @Override
        default int corners() {
            return Shape.super.corners() - 1;
        }
    }

    static class Base implements Shape {
        @Override
        public int sides() {
            return 3;
        }

        Object covariant() {
            return "base";
        }
    }

    static class Square extends Base {
        @Override
        public int sides() {
            return super.sides() + 1;
        }

        @Override
        String covariant() {
            return "square";
        }
    }

    static class Circle extends Square implements Round {}

    static class Late extends Base {
        @Override
        public synchronized int sides() {
            return Thread.holdsLock(this) ? 100 : -100;
        }
    }

    static int measure(Base shape) {
        return shape.sides() * 1000 + ((Shape) shape).corners() + shape.covariant().toString().length() * 100_000;
    }

    static double mixed(byte a, long b, float c, double d, Object e, char f, long g, int h, double i, boolean j) {
        return a + 2 * b + 3 * c + 4 * d + e.hashCode() + 5 * f + 6 * g + 7 * h + 8 * i + (j ? 9 : 0);
    }

    static long ackermann(int m, long n) {
        return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
    }

    static int constant(Calls receiver) {
        return receiver.seven();
    }

    private int seven() {
        return 7;
    }

    /** The class is first loaded while this loop runs. */
    static long overriddenInLoop() {
        Base shape = new Base();
        long sum = 0;
        for (int i = 0; i < 4 * Show.HOT; i++) {
            if (i == 3 * Show.HOT)
                shape = Factory.late();
            sum += shape.sides();
        }
        return sum;
    }

    static class Factory {
        static Base late() {
            return new Late();
        }
    }

    public static void main(String[] arguments) {
        Show.value("overridden", overriddenInLoop());
        Show.coldAndHot("one class", Show.HOT, () -> measure(new Base()));
        Show.coldAndHot("two", Show.HOT, () -> measure(new Square()) + measure(new Base()));
        Show.coldAndHot("many", Show.HOT, () -> measure(new Circle()) + measure(new Late()) + measure(new Square()));
        Show.failure("null receiver", () -> measure(null));
        Show.coldAndHot("arguments", Show.HOT, () -> mixed((byte) -1, 1L << 40, 0.5f, 0.25, "e", 'f', -7, 8, 1e3, true));
        Show.value("recursion", ackermann(2, 200));
        Show.coldAndHot("unused receiver", Show.HOT, () -> constant(new Calls()));
        Show.failure("unused null receiver", () -> constant(null));
    }
}
