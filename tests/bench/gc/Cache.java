import java.util.HashMap;
import java.util.Map;

/** An old hash table whose values are replaced at random: many stores of young objects into old ones. */
public class Cache extends Workload {
    record Value(long stamp, byte[] contents) {}

    private final Map<Integer, Value> cache = new HashMap<>();

    @Override
    long run() {
        int size = MEGABYTES * 1500;
        long sum = 0;
        for (int i = 0; i < 12 * size; i++) {
            garbage = new byte[200];
            if (i % 2 == 0) {
                Value old = cache.put(random(size), new Value(i, new byte[20 + random(60)]));
                sum += old == null ? 0 : old.stamp();
            }
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        new Cache().measure();
    }
}
