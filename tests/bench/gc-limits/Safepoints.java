// options: -Xms2600m -Xmx2600m -Xmn200m
// machine: --memory 3200M
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The median time to stop the world while other threads do what makes that hard. */
public class Safepoints {
    private static final PauseLog LOG = new PauseLog();
    private static volatile boolean isDone;
    private static volatile long sink;

    private static void spin() {
        sink = System.nanoTime();
    }

    private static void countedLoop() {
        long sum = sink;
        for (int i = 0; i < 200_000_000; i++)
            sum = sum * 31 + i;
        sink = sum;
    }

    private static void measure(String name, int count, Runnable work) throws InterruptedException {
        isDone = false;
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++)
            threads.add(new Thread(() -> {
                while (!isDone)
                    work.run();
            }));
        threads.forEach(Thread::start);
        Thread.sleep(500);
        double[] times = new double[7];
        for (int i = 0; i < times.length; i++)
            times[i] = LOG.collect().reaching();
        isDone = true;
        for (Thread thread : threads)
            thread.join();
        Arrays.sort(times);
        PauseLog.report(name + ": time to safepoint", times[times.length / 2] * 1e6, "ns");
    }

    public static void main(String[] arguments) throws InterruptedException {
        measure("1 thread", 1, Safepoints::spin);
        measure("50 threads", 50, Safepoints::spin);
        measure("counted loop", 1, Safepoints::countedLoop);
        long[] from = new long[1 << 27];
        long[] to = new long[from.length];
        measure("1 GB copy", 1, () -> System.arraycopy(from, 0, to, 0, from.length));
    }
}
