// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent
// ibrik-options: -XX:+StressConcurrentGC
// concurrent

/** Objects pass between JNI's global references, its weak ones and an array, while cycles come and go. */
public class NativeRoots {
    private static final int OBJECTS = 3000, CYCLES = 6;

    private static volatile boolean isOver;

    private static native long hold(Object object, boolean isWeak);

    /** Deletes the reference. */
    private static native Object take(long held);

    /** Adds 100 to the second element. */
    private static native void countCritically(int[] counter);

    private static void collect() {
        for (int i = 0; i < CYCLES; i++)
            System.gc();
        isOver = true;
    }

    /** An object that only a weak reference has held may be gone. */
    private static int[] pass(int[] counter, int id, int round) {
        if (counter == null)
            return new int[] {id, round * 100};
        if (counter[0] != id || counter[1] != round * 100)
            throw new AssertionError("object " + id + " holds " + counter[0] + " and " + counter[1]);
        return counter;
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.loadLibrary("NativeRoots");
        long[] held = new long[OBJECTS];
        for (int id = 0; id < OBJECTS; id++)
            held[id] = hold(new int[] {id, 0}, false);
        Thread collector = new Thread(NativeRoots::collect);
        collector.start();
        int lostStrong = 0;
        for (int round = 0; !isOver || round < 4; round++, Thread.yield()) {
            for (int id = 0; id < OBJECTS; id++) {
                int[] counter = (int[]) take(held[id]);
                if (counter == null && (round == 0 || (id + round) % 3 != 1))
                    lostStrong++;
                counter = pass(counter, id, round);
                countCritically(counter);
                held[id] = hold(counter, (id + round) % 3 == 0);
            }
        }
        collector.join();
        Show.value("lost from global references", lostStrong);
    }
}
