// own-process
// machine: --memory 1G
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/** Ten thousand threads live at once, through a collection. */
public class ManyThreads {
    static final int COUNT = 10_000;

    public static void main(String[] arguments) throws InterruptedException {
        var started = new CountDownLatch(COUNT);
        var released = new CountDownLatch(1);
        var sum = new AtomicLong();
        Thread[] threads = new Thread[COUNT];
        for (int i = 0; i < COUNT; i++) {
            int number = i;
            threads[i] = new Thread(() -> {
                int[] onTheStack = {number};
                started.countDown();
                try {
                    released.await();
                } catch (InterruptedException unexpected) {
                    throw new AssertionError(unexpected);
                }
                sum.addAndGet(onTheStack[0]);
            }, "worker");
            threads[i].start();
        }
        started.await();
        System.gc();
        Show.value("alive", Thread.activeCount());
        released.countDown();
        for (Thread thread : threads)
            thread.join();
        Show.value("sum", sum);
    }
}
