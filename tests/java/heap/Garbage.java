import java.util.function.BooleanSupplier;

/** What the heap's tests share. */
final class Garbage {
    static volatile Object sink;

    private Garbage() {}

    /** Allocates and drops about this much. */
    static void make(int megabytes) {
        for (int i = 0; i < megabytes * 256; i++)
            sink = new byte[4096];
        sink = null;
    }

    /** For what other threads do after a collection. Gives up after many. */
    static boolean collectUntil(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; i < 200; i++) {
            System.gc();
            if (condition.getAsBoolean())
                return true;
            Thread.sleep(i);
        }
        return false;
    }

    /** Fills the heap, and lets go of it all. Returns the error. */
    static OutOfMemoryError exhaust() {
        try {
            for (Object[] chain = null; ; )
                chain = new Object[] {chain, new long[1000]};
        } catch (OutOfMemoryError error) {
            return error;
        }
    }
}
