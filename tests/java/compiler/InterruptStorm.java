// options: -Xmx32m
// ibrik-options: -XX:CompileThreshold=20
// collectors

import java.util.concurrent.locks.LockSupport;

/** Compiled loops keep references in registers while timers and collections interrupt them without pause. */
public class InterruptStorm {
    record Link(Link next, int[] values, double weight) {}

    static volatile boolean isDone;

    static long work(int seed) {
        long sum = 0;
        for (int round = 0; round < 150; round++) {
            Link first = null, second = null;
            for (int i = 0; i < 200; i++) {
                Link link = new Link(first, new int[8 + i % 32], i * 0.25);
                first = second;
                second = link;
                int[] values = link.values();
                for (int k = 0; k < values.length; k++)
                    values[k] += seed + round;
            }
            for (Link link = first; link != null; link = link.next())
                for (int value : link.values())
                    sum = sum * 3 + value + (long) link.weight();
        }
        return sum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread storm = new Thread(() -> {
            for (int i = 1; !isDone; i++) {
                LockSupport.parkNanos(20_000);
                if (i % 16 == 0)
                    System.gc();
                else
                    Thread.getAllStackTraces();
            }
        });
        storm.start();
        long[] sums = new long[4];
        Thread[] workers = new Thread[sums.length];
        for (int i = 0; i < workers.length; i++) {
            int index = i;
            (workers[i] = new Thread(() -> sums[index] = work(index))).start();
        }
        for (Thread worker : workers)
            worker.join();
        isDone = true;
        storm.join();
        System.out.println(java.util.Arrays.toString(sums));
    }
}
