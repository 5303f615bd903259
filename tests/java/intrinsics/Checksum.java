import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Folds the results of many trials into one number for each label, so that a difference names its method. */
final class Checksum {
    private final Map<String, Long> sums = new TreeMap<>();

    /** An exception counts by its class. */
    void add(String label, Show.Action action) {
        Object result;
        try {
            result = action.run();
        } catch (Throwable thrown) {
            result = thrown.getClass().getName();
        }
        sums.put(label, sums.getOrDefault(label, 0L) * 1_000_003 + Arrays.deepHashCode(new Object[] {result}));
    }

    void show() {
        sums.forEach(Show::value);
    }
}
