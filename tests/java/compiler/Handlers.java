// options: -Xbatch -XX:-OmitStackTraceInFastThrow

/** Compiled code catches what it has seen thrown, and leaves the rest to the interpreter. */
public class Handlers {
    static final int HOT = 6000;
    static final RuntimeException STATE = new IllegalStateException(), ARGUMENT = new NumberFormatException();
    static final Error LATE = new AssertionError();

    static int finished;

    static int fail(int n) {
        if (n == HOT - 2)
            throw LATE;
        if (n % 3 == 0)
            throw n % 2 == 0 || n < HOT / 2 ? STATE : ARGUMENT;
        return n;
    }

    /** Recursion keeps the last call from being inlined. */
    static int failDeep(int depth, int n) {
        return depth == 0 ? fail(n) : failDeep(depth - 1, n) + 1;
    }

    /** The call's result is stored in the very local that the handler reads. */
    static int keepsTheOldValue(int n) {
        int value = -n;
        try {
            value = failDeep(4, n);
        } catch (IllegalArgumentException late) {
            value *= 2;
        } catch (IllegalStateException usual) {
            value += usual == STATE ? 7 : 0;
        } finally {
            finished++;
        }
        return value;
    }

    static synchronized int failLocked(int n) {
        return fail(n);
    }

    static int releasesLocks(Object lock, int n) {
        try {
            synchronized (lock) {
                return n % 2 == 0 ? failLocked(n) : failDeep(3, n);
            }
        } catch (RuntimeException thrown) {
            return Thread.holdsLock(lock) || Thread.holdsLock(Handlers.class) ? 1 << 20 : -1;
        }
    }

    /** A handler is the only way back to the loop's header. */
    static int retries(int n) {
        for (int[] tries = {0}; ; tries[0]++) {
            try {
                return fail(n + tries[0]) + tries[0];
            } catch (RuntimeException thrown) {
                finished++;
            }
        }
    }

    static int copies(int[] from, int n) {
        try {
            System.arraycopy(from, n % 9, from, 0, 2);
            return from[0];
        } catch (IndexOutOfBoundsException thrown) {
            return thrown.getMessage().length();
        }
    }

    public static void main(String[] arguments) {
        long hash = 0;
        int[] numbers = {1, 2, 3, 4, 5, 6, 7, 8};
        for (int n = 0; n < HOT; n++) {
            for (int which = 0; which < 4; which++) {
                try {
                    hash = hash * 31 + switch (which) {
                        case 0 -> keepsTheOldValue(n);
                        case 1 -> releasesLocks(numbers, n);
                        case 2 -> retries(n);
                        default -> copies(numbers, n);
                    };
                } catch (AssertionError late) {
                    System.out.println(which + " met the error at " + n + ", locked: " + Thread.holdsLock(numbers));
                }
            }
        }
        System.out.println(hash + " " + finished);
    }
}
