import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;

/** Hundreds of threads that allocate at the bottom of deep stacks. */
public class Threads extends Workload {
    private static final int THREADS = 200;

    private final CyclicBarrier round = new CyclicBarrier(THREADS);
    private final AtomicLong sum = new AtomicLong();
    private final Trees.Node[][] kept = new Trees.Node[THREADS][MEGABYTES / 16];

    private int descend(int depth, Trees.Node[] own) throws Exception {
        int[] local = {depth};
        if (depth > 0)
            return descend(depth - 1, own) + local[0];
        for (int i = 0; i < 20; i++) {
            for (int j = 0; j < MEGABYTES / 8; j++) {
                sum.addAndGet(Trees.grow(6).weight);
                garbage = new byte[4000];
                if (j % 16 == 0)
                    own[(i * 7 + j / 16) % own.length] = Trees.grow(6);
            }
            round.await();
        }
        return 0;
    }

    @Override
    long run() throws InterruptedException {
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            Trees.Node[] own = kept[i];
            threads[i] = new Thread(() -> {
                try {
                    sum.addAndGet(descend(50, own));
                } catch (Exception | OutOfMemoryError e) {
                    Runtime.getRuntime().halt(1);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads)
            thread.join();
        return sum.get();
    }

    public static void main(String[] arguments) throws Exception {
        new Threads().measure();
    }
}
