import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The gauges at each quiet point. What counts is how far each has risen in the last third of the run. */
final class History {
    static final int FEWEST_SAMPLES = 9;

    private final Map<Gauge, List<Long>> readings = new EnumMap<>(Gauge.class);

    /** Returns the readings as text. */
    String sample() {
        StringJoiner text = new StringJoiner(", ");
        for (Gauge gauge : Gauge.values()) {
            long value = gauge.read();
            readings.computeIfAbsent(gauge, unused -> new ArrayList<>()).add(value);
            text.add(gauge + " " + value);
        }
        return text.toString();
    }

    /** Prints each gauge's rise, and returns whether all are within their limits. */
    boolean judge() {
        boolean isSound = true;
        for (Gauge gauge : Gauge.values()) {
            long rise = rise(gauge);
            long limit = gauge.allowance + Math.max(0, warmingUp(gauge));
            System.out.printf("%s %s rose by %d, and may by %d%n", rise > limit ? "LEAK:" : "ok:", gauge, rise, limit);
            isSound &= rise <= limit;
        }
        return isSound;
    }

    /**
     * Ever rarer methods become hot, so code never stops growing. That is little beside what the discarded loaders
     * would leave behind. It costs some metadata too, and other pages, since malloc rounds sizes up.
     */
    private long warmingUp(Gauge gauge) {
        return switch (gauge) {
            case CODE -> levelAfter(gauge, 2) / 6;
            case METADATA -> levelAfter(gauge, 2) / 30;
            case PAGES -> rise(Gauge.CODE) / 3;
            default -> 0;
        };
    }

    private long rise(Gauge gauge) {
        return levelAfter(gauge, 3) - levelAfter(gauge, 2);
    }

    /** The lowest of the last few readings, since what is merely slow to be freed is no leak. */
    private long levelAfter(Gauge gauge, int third) {
        List<Long> values = readings.get(gauge);
        int end = values.size() - (3 - third) * (values.size() / 3);
        return Collections.min(values.subList(end - Math.max(2, values.size() / 10), end));
    }
}
