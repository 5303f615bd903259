import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** A thread that queues for a monitor, or asks for its hash, just as the owner leaves is neither stranded nor misled. */
public class LockHandOver {
    private static final int LOCKS = 3000;
    private static final AtomicInteger arrivals = new AtomicInteger();

    private static final class Lock {
        int entries;
        long work;
    }

    /** Both threads come to each lock together, and nobody comes later to wake one that was forgotten. */
    private static void visit(Lock[] locks, int[] hashes) {
        for (int i = 0; i < locks.length; i++) {
            arrivals.incrementAndGet();
            for (int spins = 0; arrivals.get() < 2 * (i + 1); spins++)
                if (spins > 200)
                    Thread.yield();
            Lock lock = locks[i];
            synchronized (lock) {
                lock.entries++;
                for (int step = 2 * i; step > 0; step--)
                    lock.work = lock.work * 31 + step;
            }
            hashes[i] = lock.hashCode();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Lock[] locks = new Lock[LOCKS];
        Arrays.setAll(locks, i -> new Lock());
        int[] own = new int[LOCKS], others = new int[LOCKS];
        Thread other = new Thread(() -> visit(locks, others));
        other.start();
        visit(locks, own);
        other.join();
        int[] last = Arrays.stream(locks).mapToInt(Lock::hashCode).toArray();
        System.out.println("entered twice: " + Arrays.stream(locks).allMatch(lock -> lock.entries == 2));
        System.out.println("hashes kept: " + (Arrays.equals(own, last) && Arrays.equals(others, last)));
    }
}
