// own-process
// status: 1
/** Stack traces, through inlined calls, constructors, lambdas and class initialisers. */
public class Exceptions {
    static class Traceless extends RuntimeException {
        private static final long serialVersionUID = 1;

        Traceless() {
            super("traceless", null, false, false);
        }
    }

    static class Refilled extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static class Broken {
        static int value = inner(new int[0], 1);
    }

    static int inner(int[] array, int index) {
        return 100 / array[index];
    }

    static int middle(int[] array, int index) {
        return inner(array, index) + 1;
    }

    static int outer(int[] array, int index) {
        return middle(array, index)
            + middle(array, index + 1);
    }

    static synchronized void throwLocked(Object lock) {
        synchronized (lock) {
            throw new Traceless();
        }
    }

    static int countCaught() {
        int caught = 0;
        for (int i = 0; i < Show.HOT; i++)
            try {
                throwLocked(Exceptions.class.getName());
            } catch (IllegalStateException wrong) {
                return -1;
            } catch (Traceless expected) {
                caught++;
            }
        return caught;
    }

    static Throwable atDepth(int depth) {
        return depth == 0 ? new Throwable() : atDepth(depth - 1);
    }

    static void trace(Show.Statement statement) {
        try {
            statement.run();
        } catch (Throwable thrown) {
            thrown.printStackTrace(System.out);
        }
    }

    static void traceFailures() {
        trace(() -> outer(null, 0));
        trace(() -> outer(new int[] {1}, 0));
        trace(() -> outer(new int[] {1, 0}, 0));
    }

    public static void main(String[] arguments) {
        traceFailures();
        Show.coldAndHot("warm", Show.HOT, () -> outer(new int[] {1, 2}, 0));
        traceFailures();
        trace(() -> { throw new Refilled(); });
        trace(() -> { throw new Error("outer", new Traceless()); });
        trace(() -> { throw null; });
        trace(() -> Integer.parseInt("x"));
        trace(() -> new Object().notify());
        trace(() -> Broken.value++);
        Show.failure("again", () -> Broken.value++);
        Show.value("caught", countCaught());
        Show.value("unlocked", Thread.holdsLock(Exceptions.class) || Thread.holdsLock(Exceptions.class.getName()));
        for (int depth : new int[] {126, 127, 128, 2000})
            Show.value("depth", atDepth(depth).getStackTrace().length);
        throw new IllegalStateException("uncaught, so the status is 1");
    }
}
