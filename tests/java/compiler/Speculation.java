// options: -Xbatch -XX:-OmitStackTraceInFastThrow

/** Compiled code meets what it did not expect: new subclasses, new paths, nulls, and objects that it left out. */
public class Speculation {
    static final int HOT = 20_000;

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static final class Cell {
        int count;
        byte low;
        double weight;
        Cell next;

        synchronized int add(int amount, int[] limits) {
            count += amount;
            low += (byte) amount;
            if (amount == HOT - 1)
                System.out.println("locked: " + Thread.holdsLock(this));
            return count / limits[amount % 2];
        }
    }

    static Cell escaped;

    static Shape loadSquare() throws ReflectiveOperationException {
        return (Shape) Class.forName("Speculation$Square").getDeclaredConstructor().newInstance();
    }

    /** The subclass appears while this frame is running its inlined copy of the method. */
    static long overriddenWhileRunning() throws ReflectiveOperationException {
        Shape[] shapes = {new Shape()};
        long sum = 0;
        for (int i = 0; i < 10 * HOT; i++) {
            sum += shapes[0].sides();
            replaceLate(shapes, i);
        }
        return sum;
    }

    static void replaceLate(Shape[] shapes, int round) throws ReflectiveOperationException {
        if (round == 9 * HOT)
            shapes[0] = loadSquare();
    }

    static double unescaped(int n) {
        Cell inner = new Cell(), outer = new Cell();
        outer.next = inner;
        for (int i = 0; i < n % 5; i++) {
            inner.weight += i * 0.5;
            inner.low += (byte) (n + 100);
        }
        if (n == HOT - 1) {
            escaped = outer;
            System.out.println("same object: " + (escaped.next == inner) + " " + inner.weight + " " + inner.low);
        }
        return outer.next.weight + inner.low;
    }

    static int elidedLock(int n, int[] limits) {
        Cell cell = new Cell();
        try {
            return cell.add(n, limits) + cell.add(2, limits);
        } catch (ArithmeticException | NullPointerException e) {
            return Thread.holdsLock(cell) ? -1_000_000 : cell.count + cell.low;
        }
    }

    static int finallyInlined(int[] values, int index, int[] visits) {
        try {
            return values[index];
        } finally {
            visits[0]++;
        }
    }

    static int weightOf(Cell cell) {
        return cell.next.count;
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        System.out.println(overriddenWhileRunning());
        int[] limits = {1, 1}, zeros = {0, 0}, visits = {0};
        Cell linked = new Cell();
        linked.next = linked;
        double sum = 0;
        for (int i = 0; i < HOT; i++) {
            sum += unescaped(i) + elidedLock(i, i % 4001 == 4000 ? zeros : i % 7001 == 7000 ? null : limits);
            try {
                sum += weightOf(i % 6007 == 6006 ? new Cell() : linked) + finallyInlined(limits, i % 5003 == 5002 ? 2 : 1, visits);
            } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
                StackTraceElement top = e.getStackTrace()[0];
                System.out.println(e.getClass().getName() + " in " + top.getMethodName() + ":" + top.getLineNumber());
            }
        }
        System.out.println(sum + " " + visits[0]);
    }
}
