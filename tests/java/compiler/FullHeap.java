// options: -Xbatch -Xmx24m
// own-process
// expect: kept by the handler's frame
// expect: lock released: true

/** The heap is full when compiled code must make the objects that it had left out. */
public class FullHeap {
    static final class Chain {
        Object[] last;
    }

    static final Object LOCK = new Object();
    static Object[] ballast;

    static boolean fill(int limit) {
        Chain chain = new Chain();
        try {
            for (int i = 0; i < limit; i++)
                chain.last = new Object[] {chain.last};
            return false;
        } catch (OutOfMemoryError full) {
            return chain.last != null;
        }
    }

    static void fillLocked(int limit) {
        Chain chain = new Chain();
        synchronized (LOCK) {
            try {
                for (int i = 0; i < limit; i++)
                    ballast = chain.last = new Object[] {chain.last};
            } finally {
                chain.last = null;
            }
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 5000; i++) {
            fill(3);
            fillLocked(3);
        }
        System.out.println(fill(Integer.MAX_VALUE) ? "kept by the handler's frame" : "lost");
        try {
            synchronized (LOCK) {
                fillLocked(Integer.MAX_VALUE);
            }
        } catch (OutOfMemoryError full) {
            ballast = null;
            System.out.println("lock released: " + !Thread.holdsLock(LOCK));
        }
    }
}
