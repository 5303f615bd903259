import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Threads that queue for a monitor, or ask for its hash, just as its owner leaves: none may be stranded or misled. */
public class LockHandOver {
    private static final int THREADS = 4, LOCKS = 3000, ENTRIES = 12;

    private static final class Lock {
        int entries;
        long work;
    }

    private static void visit(Lock lock, int patience) {
        synchronized (lock) {
            lock.entries++;
            for (int i = 0; i < patience; i++)
                lock.work = lock.work * 31 + i;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Lock[] locks = new Lock[LOCKS];
        Arrays.setAll(locks, i -> new Lock());
        int[][] hashes = new int[THREADS][LOCKS];
        List<Thread> threads = new ArrayList<>();
        for (int[] seen : hashes) {
            threads.add(new Thread(() -> {
                for (int i = 0; i < LOCKS; i++) {
                    seen[i] = locks[i].hashCode();
                    for (int entry = 0; entry < ENTRIES; entry++)
                        visit(locks[i], (i + entry) % 16 == 0 ? 3000 : 0);
                }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads)
            thread.join();
        int wrongCounts = 0, changedHashes = 0;
        for (int i = 0; i < LOCKS; i++) {
            wrongCounts += locks[i].entries == THREADS * ENTRIES ? 0 : 1;
            for (int[] seen : hashes)
                changedHashes += seen[i] == locks[i].hashCode() ? 0 : 1;
        }
        System.out.println(wrongCounts + " wrong counts, " + changedHashes + " changed hashes");
    }
}
