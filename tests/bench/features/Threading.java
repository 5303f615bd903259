import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Threads, timers, executors, locks and queues. */
public class Threading {
    private static long counter;

    private static long startAndJoin(int count) throws InterruptedException {
        for (int i = 0; i < count; i++)
            Feature.inThreads(1, number -> counter++);
        return counter;
    }

    private static long crowd(int count) throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(count);
        Feature.inThreads(count, number -> {
            arrived.countDown();
            arrived.await();
        });
        return count;
    }

    private static long sleep(int threads) throws InterruptedException {
        Feature.inThreads(threads, number -> {
            for (int i = 0; i < 5; i++)
                Thread.sleep(1 + number % 5);
        });
        return threads;
    }

    private static long nap(int count) {
        for (int i = 0; i < count; i++)
            LockSupport.parkNanos(100_000);
        return count;
    }

    private static long schedule(int count) throws InterruptedException {
        ScheduledExecutorService timers = Executors.newScheduledThreadPool(2);
        CountDownLatch rung = new CountDownLatch(count);
        for (int i = 0; i < count; i++)
            timers.schedule(rung::countDown, i * 7919L % 10_000, TimeUnit.MICROSECONDS);
        rung.await();
        timers.shutdown();
        return count;
    }

    private static long monitor(int count) throws InterruptedException {
        Feature.inThreads(4, number -> {
            for (int i = 0; i < count; i++) {
                synchronized (Threading.class) {
                    counter++;
                }
            }
        });
        return counter;
    }

    private static long lock(int count) throws InterruptedException {
        Lock lock = new ReentrantLock();
        Feature.inThreads(4, number -> {
            for (int i = 0; i < count; i++) {
                lock.lock();
                counter++;
                lock.unlock();
            }
        });
        return counter;
    }

    private static long hashedLocks(int count) {
        List<Object> locks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Object lock = new Object();
            synchronized (lock) {
                lock.hashCode();
                lock.notifyAll();
                locks.add(lock);
            }
        }
        return locks.size();
    }

    private static long takeTurns(int count) throws InterruptedException {
        int[] turn = {0};
        Feature.inThreads(4, number -> {
            for (int i = 0; i < count; i++) {
                synchronized (turn) {
                    while (turn[0] % 4 != number)
                        turn.wait();
                    turn[0]++;
                    turn.notifyAll();
                }
            }
        });
        return turn[0];
    }

    private static long pass(BlockingQueue<Integer> queue, int count) throws InterruptedException {
        Feature.inThreads(4, number -> {
            for (int i = 0; i < count; i++) {
                if (number % 2 == 0)
                    queue.put(i);
                else
                    queue.take();
            }
        });
        return queue.size();
    }

    private static long meet(int count) throws InterruptedException {
        CyclicBarrier barrier = new CyclicBarrier(4, () -> counter++);
        Feature.inThreads(4, number -> {
            for (int i = 0; i < count; i++)
                barrier.await();
        });
        return counter;
    }

    private static long submit(int count) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<Integer>> futures = new ArrayList<>();
        IntStream.range(0, count).forEach(i -> futures.add(CompletableFuture.supplyAsync(() -> i, pool).thenApply(n -> n + 1)));
        long sum = 0;
        for (Future<Integer> future : futures)
            sum += future.get();
        pool.shutdown();
        return sum;
    }

    private static long merge(int count) {
        Map<Integer, Integer> counts = new ConcurrentHashMap<>();
        IntStream.range(0, count).parallel().forEach(i -> counts.merge(i % 5000, 1, Integer::sum));
        return counts.size();
    }

    private static long askThread(int count) {
        ThreadLocal<Integer> local = ThreadLocal.withInitial(() -> 1);
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += local.get() + (Thread.interrupted() || Thread.holdsLock(local) || !Thread.currentThread().isAlive() ? 1 : 0);
        return sum;
    }

    private static long readClocks(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += System.nanoTime() == 0 || System.currentTimeMillis() == 0 || Instant.now() == null ? 0 : 1;
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("start and join", 200, Threading::startAndJoin);
        Feature.time("threads at once", 200, Threading::crowd);
        Feature.time("sleepers", 200, Threading::sleep);
        Feature.time("short naps", 100, Threading::nap);
        Feature.time("timers", 10_000, Threading::schedule);
        Feature.time("contended monitor", 50_000, Threading::monitor);
        Feature.time("contended lock", 50_000, Threading::lock);
        Feature.time("hashed monitors", 30_000, Threading::hashedLocks);
        Feature.time("wait and notifyAll", 200, Threading::takeTurns);
        Feature.time("array queue", 5000, count -> pass(new ArrayBlockingQueue<>(64), count));
        Feature.time("linked queue", 20_000, count -> pass(new LinkedBlockingQueue<>(), count));
        Feature.time("synchronous queue", 2000, count -> pass(new SynchronousQueue<>(), count));
        Feature.time("cyclic barrier", 300, Threading::meet);
        Feature.time("futures in a pool", 20_000, Threading::submit);
        Feature.time("parallel stream", 200_000, Threading::merge);
        Feature.time("ask the thread", 200_000, Threading::askThread);
        Feature.time("read the clocks", 50_000, Threading::readClocks);
    }
}
