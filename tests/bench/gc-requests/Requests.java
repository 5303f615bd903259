import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Requests arrive at a fixed rate, whether or not the servers keep up. A request's latency runs from when it was due,
 * so the queue behind a pause or a stall counts. Half of the cores serve.
 */
public class Requests implements Runnable {
    private static final int SERVERS = Math.max(Runtime.getRuntime().availableProcessors() / 2, 1);
    /** For each server and second. */
    private static final int RATE = Integer.getInteger("rate", 25_000);
    private static final int SECONDS = Integer.getInteger("seconds", 8);
    private static final long SPUN_NANOSECONDS = 200_000; // a sleep may overrun by this much

    private static final PauseLog LOG = new PauseLog();
    private static final CyclicBarrier WARM = new CyclicBarrier(SERVERS, LOG::next);

    private final Shop shop;
    private final double[] latencies = new double[RATE * SECONDS];

    Requests(int index) {
        shop = new Shop(index, SERVERS);
    }

    private static void waitUntil(long due) {
        for (long left; (left = due - System.nanoTime()) > 0;)
            if (left > SPUN_NANOSECONDS)
                LockSupport.parkNanos(left - SPUN_NANOSECONDS);
    }

    private void serveOne(int number, long start) {
        long due = start + number * 1_000_000_000L / RATE;
        waitUntil(due);
        shop.serve();
        latencies[number] = (System.nanoTime() - due) / 1e6;
    }

    private void serve(int count) {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++)
            serveOne(i, start);
    }

    @Override
    public void run() {
        serve(latencies.length / 3);
        try {
            WARM.await();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
        serve(latencies.length);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Requests[] servers = IntStream.range(0, SERVERS).mapToObj(Requests::new).toArray(Requests[]::new);
        Thread[] threads = Arrays.stream(servers).map(Thread::new).toArray(Thread[]::new);
        for (Thread thread : threads)
            thread.start();
        for (Thread thread : threads)
            thread.join();
        LOG.summarize("Requests");
        System.out.println("checksum " + Arrays.stream(servers).mapToLong(server -> server.shop.checksum).sum());
        double[] latencies = Arrays.stream(servers).flatMapToDouble(server -> Arrays.stream(server.latencies)).sorted().toArray();
        PauseLog.report("Requests: median latency", PauseLog.percentile(latencies, 50), "ms");
        PauseLog.report("Requests: 99th-percentile latency", PauseLog.percentile(latencies, 99), "ms");
        PauseLog.report("Requests: 99.9th-percentile latency", PauseLog.percentile(latencies, 99.9), "ms");
    }
}
