import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The pauses in this JVM's own log, which the suites write with {@code -Xlog:safepoint:file=gc.log}. */
final class PauseLog {
    /** In milliseconds. The total includes the time to reach the safepoint. */
    record Pause(double reaching, double total) {}

    private int seen;

    /** Those of the collector since the last call. */
    List<Pause> next() {
        List<Pause> pauses = new ArrayList<>();
        try {
            List<String> lines = Files.readAllLines(Path.of("gc.log"));
            for (String line : lines.subList(seen, lines.size())) {
                if (line.contains("Collect") || line.contains("GC"))
                    pauses.add(new Pause(field(line, "Reaching safepoint: "), field(line, "Total: ")));
            }
            seen = lines.size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return pauses;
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
