import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** java.util.concurrent under contention. */
public class Concurrency {
    static final int THREADS = 4, ROUNDS = 2000;
    static int guarded;

    static int fibonacci(int n) {
        if (n < 2)
            return n;
        ForkJoinTask<Integer> other = ForkJoinTask.adapt(() -> fibonacci(n - 1)).fork();
        return fibonacci(n - 2) + other.join();
    }

    static void contend(ExecutorService pool) throws Exception {
        var counts = new ConcurrentHashMap<Integer, Integer>();
        var ordered = new ConcurrentSkipListSet<Integer>();
        var atomic = new AtomicLong();
        var adder = new LongAdder();
        var lock = new ReentrantLock();
        var barrier = new CyclicBarrier(THREADS);
        List<Callable<Object>> tasks = new ArrayList<>();
        for (int t = 0; t < THREADS; t++)
            tasks.add(() -> {
                barrier.await();
                for (int i = 0; i < ROUNDS; i++) {
                    counts.merge(i % 500, 1, Integer::sum);
                    ordered.add((int) atomic.incrementAndGet());
                    adder.add(i);
                    lock.lock();
                    guarded++;
                    lock.unlock();
                }
                return null;
            });
        for (Future<Object> result : pool.invokeAll(tasks))
            result.get();
        Show.value("totals", List.of(counts.hashCode(), ordered.size(), ordered.last(), adder, guarded));
    }

    public static void main(String[] arguments) throws Exception {
        var pool = Executors.newScheduledThreadPool(THREADS);
        contend(pool);
        var queue = new SynchronousQueue<Integer>();
        pool.submit(() -> {
            for (int i = 0; i < 200; i++)
                queue.put(i);
            return null;
        });
        int sum = 0;
        for (int i = 0; i < 200; i++)
            sum += queue.take();
        Show.value("handed over", sum);
        Show.value("timed out", queue.poll(1, TimeUnit.MILLISECONDS));
        Show.value("scheduled", pool.schedule(() -> "later", 2, TimeUnit.MILLISECONDS).get());
        Show.result("failed", CompletableFuture.supplyAsync(() -> 1 / (THREADS - queue.size() - 4), pool)::get);
        Show.value("fork and join", fibonacci(14));
        pool.shutdown();
        Show.value("terminated", pool.awaitTermination(1, TimeUnit.HOURS));
    }
}
