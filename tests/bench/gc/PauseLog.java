import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The pauses in this JVM's own log, which the suites write with {@code -Xlog:safepoint,gc:file=gc.log}. */
final class PauseLog {
    /** In milliseconds. The total includes the time to reach the safepoint. */
    record Pause(double reaching, double total) {}

    /** Ibrik writes its log files five times a second. */
    private static final int WRITING_DELAY = System.getProperty("java.vm.name").contains("Ibrik") ? 450 : 0;
    private static final Pattern OF_COLLECTOR = Pattern.compile("Safepoint \"(CMS|G1|Z|\\w*Collect|\\w*GC)");
    private static final Pattern STALL = Pattern.compile("Allocation Stall \\(.*\\) ([0-9.]+)ms");

    private final List<Double> stalls = new ArrayList<>();
    private int seen;

    /** Those of the collector since the last call. */
    List<Pause> next() {
        List<Pause> pauses = new ArrayList<>();
        stalls.clear();
        try {
            Thread.sleep(WRITING_DELAY);
            List<String> lines = Files.readAllLines(Path.of("gc.log"));
            for (String line : lines.subList(seen, lines.size())) {
                Matcher stall = STALL.matcher(line);
                if (OF_COLLECTOR.matcher(line).find())
                    pauses.add(new Pause(field(line, "Reaching safepoint: "), field(line, "Total: ")));
                else if (stall.find())
                    stalls.add(Double.valueOf(stall.group(1)));
            }
            seen = lines.size();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        return pauses;
    }

    /** Sums up what has happened since the last call, and returns the pauses' lengths in order. */
    double[] summarize(String name) {
        double[] pauses = next().stream().mapToDouble(Pause::total).sorted().toArray();
        report(name + ": total pause", Arrays.stream(pauses).sum(), "ms");
        report(name + ": 99th-percentile pause", percentile(pauses, 99), "ms");
        report(name + ": longest pause", percentile(pauses, 100), "ms");
        if (Boolean.getBoolean("stalls"))
            report(name + ": total stall", stalls.stream().mapToDouble(Double::doubleValue).sum(), "ms");
        return pauses;
    }

    static double percentile(double[] sorted, double percent) {
        return sorted.length == 0 ? 0 : sorted[(int) Math.ceil(sorted.length * percent / 100) - 1];
    }

    /** Collects the whole heap, and returns that pause. */
    Pause collect() {
        next();
        System.gc();
        List<Pause> pauses = next();
        return pauses.get(pauses.size() - 1);
    }

    static void report(String name, double value, String unit) {
        System.out.printf(Locale.ROOT, "result %s %.4f %s%n", name, value, unit);
    }

    private static double field(String line, String label) {
        int start = line.indexOf(label) + label.length();
        return Long.parseLong(line, start, line.indexOf(' ', start), 10) / 1e6;
    }
}
