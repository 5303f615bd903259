/** Mutual exclusion, waiting and notification. */
public class Monitors {
    static int counter, turn;

    static void inParallel(int count, java.util.function.IntConsumer work) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int number = i;
            threads[i] = new Thread(() -> work.accept(number));
            threads[i].start();
        }
        for (Thread thread : threads)
            thread.join();
    }

    static synchronized void increment() {
        int seen = counter;
        if (seen % 1000 == 0)
            Thread.yield();
        counter = seen + 1;
    }

    static void takeTurns(Object lock, int number) {
        for (int round = 0; round < 50; round++)
            synchronized (lock) {
                synchronized (lock) { // waiting gives up both
                    while (turn % 3 != number)
                        try {
                            lock.wait();
                        } catch (InterruptedException unexpected) {
                            throw new AssertionError(unexpected);
                        }
                }
                turn++;
                lock.notifyAll();
            }
    }

    static boolean holdsAll(Object[] locks, int depth) {
        if (depth == locks.length) {
            System.gc();
            return java.util.Arrays.stream(locks).allMatch(Thread::holdsLock);
        }
        synchronized (locks[depth] = new Object()) {
            return holdsAll(locks, depth + 1);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        inParallel(4, number -> {
            for (int i = 0; i < 10_000; i++)
                increment();
        });
        Show.value("counter", counter);
        Object lock = new Object();
        int hash = lock.hashCode();
        inParallel(3, number -> takeTurns(lock, number));
        Show.value("turns", turn);
        Show.value("same hash", hash == System.identityHashCode(lock));
        Show.value("nested", holdsAll(new Object[300], 0));
        Show.effect("wait unowned", lock::wait);
        Show.effect("notify unowned", lock::notifyAll);
        Show.failure("holds null", () -> Thread.holdsLock(null));
        synchronized (lock) {
            Show.effect("negative", () -> lock.wait(-1));
            Show.effect("timed", () -> lock.wait(1));
        }
    }
}
