// ibrik-options: -Xbatch -XX:+UseEpsilonGC -Xmx32m -XX:-DeoptimizeALot
// expect: 200000010000000
import java.util.function.LongSupplier;

/**
 * Millions of objects, arrays and lambdas fit in a heap that is never collected, because compiled code does not make them.
 * Deoptimisation does make them, so it may not be forced here.
 */
public class Allocations {
    record Pair(long left, long right) {
        Pair plus(Pair other) {
            return new Pair(left + other.left, right + other.right);
        }
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < 20_000_000; i++) {
            Pair pair = new Pair(i, 0).plus(new Pair(0, 1));
            long[] both = {pair.left(), pair.right()};
            LongSupplier total = () -> both[0] + both[1];
            sum += total.getAsLong();
        }
        System.out.println(sum);
    }
}
