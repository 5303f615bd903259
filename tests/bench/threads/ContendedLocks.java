import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Four threads count under one lock. */
public final class ContendedLocks {
    private long count;

    private ContendedLocks() {}

    private synchronized void countInMonitor() {
        count++;
    }

    private void countUnder(Lock lock) {
        lock.lock();
        try {
            count++;
        } finally {
            lock.unlock();
        }
    }

    private static long contend(int repetitions, Lock lock) throws InterruptedException {
        ContendedLocks counter = new ContendedLocks();
        Timing.runAll(new Thread[4], number -> {
            for (int i = 0; i < repetitions; i++) {
                if (lock == null) {
                    counter.countInMonitor();
                } else {
                    counter.countUnder(lock);
                }
            }
        });
        return counter.count;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Timing.report("monitor", 200_000, repetitions -> contend(repetitions, null));
        Timing.report("lock", 50_000, repetitions -> contend(repetitions, new ReentrantLock()));
        Timing.report("fair-lock", 5_000, repetitions -> contend(repetitions, new ReentrantLock(true)));
    }
}
