import java.lang.reflect.InvocationTargetException;

/** StackOverflowError can be caught again and again, wherever the recursion runs. */
public class Overflow {
    static int depth;

    static long plain(long a, double b) {
        depth++;
        return plain(a + 1, b) + 1;
    }

    static synchronized void locked() {
        synchronized (new Object()) {
            locked();
        }
    }

    static void reflective() throws Throwable {
        try {
            Overflow.class.getDeclaredMethod("reflective").invoke(null);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    static void walking() {
        StackWalker.getInstance().walk(frames -> {
            walking();
            return null;
        });
    }

    static void recoverAtTheEdge() {
        try {
            recoverAtTheEdge();
        } catch (StackOverflowError expected) {
            depth = Integer.toString(depth).length();
        }
    }

    static void overflow() {
        for (int round = 0; round < 2; round++) {
            depth = 0;
            Show.failure("plain", () -> plain(0, 0));
            Show.value("deep enough", depth > 1000);
        }
        Show.failure("locked", Overflow::locked);
        Show.value("unlocked", !Thread.holdsLock(Overflow.class));
        Show.effect("edge", Overflow::recoverAtTheEdge);
    }

    public static void main(String[] arguments) throws InterruptedException {
        overflow();
        Thread small = new Thread(null, () -> {
            overflow();
            Show.failure("reflective", Overflow::reflective);
            Show.failure("through the JVM", Overflow::walking);
        }, "small", 256 * 1024);
        small.start();
        small.join();
    }
}
