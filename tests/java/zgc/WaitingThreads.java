// options: -Xmx32m
// ibrik-options: -XX:+UseZGC -XX:+StressConcurrentGC -XX:+UnmapEvacuatedRegions
// only: hosted
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads wait with deep stacks, which hold the only references to objects that they have locked. Their stacks are
 * visited after each pause, by the collector or as they wake, while another thread asks about their locks.
 */
public class WaitingThreads {
    private static final int THREADS = 12, DEPTH = 60, ROUNDS = 8;

    private static final Object TURN = new Object();
    private static final CountDownLatch DEEP = new CountDownLatch(THREADS);
    private static final AtomicInteger INTACT_FRAMES = new AtomicInteger();
    private static int round;

    private static void descend(int depth) throws InterruptedException {
        int[] held = {depth, 0};
        held[1] = System.identityHashCode(held);
        synchronized (held) {
            if (depth < DEPTH)
                descend(depth + 1);
            else
                awaitLastRound();
            if (held[0] == depth && held[1] == System.identityHashCode(held) && Thread.holdsLock(held))
                INTACT_FRAMES.incrementAndGet();
        }
    }

    private static void awaitLastRound() throws InterruptedException {
        DEEP.countDown();
        synchronized (TURN) {
            while (round < ROUNDS)
                TURN.wait();
        }
    }

    private static void work() {
        try {
            descend(1);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static int sumOfLockHashes(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {thread.getId()}, true, false)[0];
        int sum = 0;
        for (MonitorInfo monitor : info.getLockedMonitors())
            sum += monitor.getClassName().equals("[I") ? monitor.getIdentityHashCode() : 0;
        return sum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++)
            (threads[i] = new Thread(WaitingThreads::work)).start();
        DEEP.await();
        int sum = sumOfLockHashes(threads[0]);
        boolean hasSameLocks = sum != 0;
        for (int i = 0; i < ROUNDS; i++) {
            System.gc();
            hasSameLocks &= sumOfLockHashes(threads[0]) == sum;
            synchronized (TURN) {
                round++;
                TURN.notifyAll();
            }
        }
        for (Thread thread : threads)
            thread.join();
        Show.value("same locks", hasSameLocks);
        Show.value("intact frames", INTACT_FRAMES.get());
    }
}
