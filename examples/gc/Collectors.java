/**
 * The same work for each collector: a little data that lives, among much that dies young. Compare the pauses, and
 * how full each lets the heap get. Epsilon never collects, so it runs out.
 *
 * <pre>for gc in Serial ParNew Parallel ConcMarkSweep G1 Z SemiSpace MarkSweep MarkCompact Epsilon; do
 *     ibrik run -Xmx32m -XX:+Use${gc}GC -Xlog:gc examples/gc/Collectors.java
 * done</pre>
 */
public class Collectors {
    public static void main(String[] arguments) {
        int[][] kept = new int[10_000][];
        for (int i = 0; i < 200_000; i++) {
            int[] numbers = new int[100];
            if (i % 10 == 0)
                kept[i / 10 % kept.length] = numbers;
        }
        System.out.println("kept " + kept.length + " arrays");
    }
}
