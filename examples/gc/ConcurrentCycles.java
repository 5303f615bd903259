/**
 * A cache whose entries live just long enough to grow old. A concurrent collector finds the dead ones while the
 * program runs, where Parallel has to stop it for a full collection.
 *
 * <pre>for gc in Parallel ConcMarkSweep G1 Z; do
 *     ibrik run -Xms64m -Xmx64m -XX:+Use${gc}GC -Xlog:gc examples/gc/ConcurrentCycles.java
 * done</pre>
 */
public class ConcurrentCycles {
    static Object garbage;

    public static void main(String[] arguments) throws InterruptedException {
        int[][] cache = new int[30_000][];
        for (int i = 0; i < 400_000; i++) {
            cache[i % cache.length] = new int[100];
            garbage = new int[400];
            if (i % 2000 == 0)
                Thread.sleep(1);
        }
        System.out.println("kept " + cache.length + " arrays");
    }
}
