// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
// collectors
import java.util.concurrent.CountDownLatch;

/** A collection stops threads that neither allocate nor call, and updates what their frames hold. */
public class SpinningThreads {
    private static volatile boolean isDone;

    private static boolean spin() {
        int[] young = {7};
        while (!isDone) {
            for (int i = 0; i < 1000; i++)
                young[0] ^= i;
        }
        return young[0] == 7;
    }

    private static boolean copy() {
        long[] large = new long[1 << 17];
        large[large.length - 1] = 7;
        while (!isDone)
            System.arraycopy(large, 1, large, 0, large.length - 1);
        return large[large.length - 1] == 7;
    }

    public static void main(String[] arguments) throws InterruptedException {
        boolean[] results = new boolean[4];
        Thread[] threads = new Thread[results.length];
        CountDownLatch started = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                started.countDown();
                results[index] = index == 0 ? copy() : spin();
            });
            threads[i].start();
        }
        started.await();
        Garbage.make(10);
        System.gc();
        isDone = true;
        for (Thread thread : threads)
            thread.join();
        Show.value("stopped and resumed", results);
    }
}
