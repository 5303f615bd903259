// own-process
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Threads are found by their ids as they come and go. */
public class ThreadsById {
    static final ThreadMXBean bean = ManagementFactory.getThreadMXBean();

    static Thread start(String name) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread thread = new Thread(() -> {
            ReentrantLock lock = new ReentrantLock();
            lock.lock();
            started.countDown();
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException end) {
                lock.unlock();
            }
        }, name);
        thread.start();
        started.await();
        return thread;
    }

    static void describe(Thread... threads) {
        for (ThreadInfo info : bean.getThreadInfo(Arrays.stream(threads).mapToLong(Thread::getId).toArray(), false, true))
            System.out.print(info == null ? "- " : info.getThreadName() + ":" + info.getLockedSynchronizers().length + " ");
        System.out.println();
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println(bean.getAllThreadIds()[0] == Thread.currentThread().getId());
        Thread previous = start("first");
        for (int round = 0; round < 3; round++) {
            Thread next = start("next" + round);
            describe(next, previous);
            previous.interrupt();
            previous.join();
            while (bean.getThreadInfo(previous.getId()) != null) Thread.yield();
            describe(previous, next, previous);
            previous = next;
        }
        previous.interrupt();
    }
}
