import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Counts results, and explains failures as they come. */
final class Report {
    private static final int SHOWN_LINES = 40;

    private final List<String> failures = new ArrayList<>();
    private int passed;

    synchronized void pass() {
        passed++;
    }

    synchronized void fail(String test, String explanation) {
        failures.add(test);
        String text = new String(explanation.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
        System.out.print("FAIL " + test + "\n" + text.stripTrailing().indent(4));
    }

    /** {@code command} repeats the test. */
    void judge(String test, List<String> command, JavaTest.Outcome wanted, Command.Result result) {
        if (JavaTest.Outcome.of(result).equals(wanted)) {
            pass();
            return;
        }
        String status =
                result.status() == wanted.status() ? "" : result.ending() + ", expected " + wanted.status() + "\n";
        String output = result.output().equals(wanted.output()) ? "" : firstDifference(wanted.output(), result.output());
        String again = String.join(" ", command).replace(Project.ROOT + "/", "");
        fail(test, status + output + "alone: " + again + "\n" + excerpt(result.error()));
    }

    static void printTime(String job, Duration time) {
        System.out.println(String.format("%6.1f s  %s", time.toMillis() / 1e3, job));
    }

    /** The start and the end of a long text. */
    static String excerpt(String text) {
        List<String> lines = text.lines().toList();
        if (lines.size() <= 2 * SHOWN_LINES) {
            return text;
        }
        return String.join("\n", lines.subList(0, SHOWN_LINES)) + "\n...\n"
                + String.join("\n", lines.subList(lines.size() - SHOWN_LINES, lines.size()));
    }

    static String firstDifference(String expected, String actual) {
        List<String> wanted = List.of(expected.split("\n", -1));
        List<String> got = List.of(actual.split("\n", -1));
        int line = 0;
        while (line < wanted.size() && line < got.size() && wanted.get(line).equals(got.get(line))) {
            line++;
        }
        return "line " + (line + 1) + " of the output\n  expected: " + lineOrEnd(wanted, line) + "\n  actual:   "
                + lineOrEnd(got, line) + "\n";
    }

    private static String lineOrEnd(List<String> lines, int index) {
        return index < lines.size() ? lines.get(index) : "(the end)";
    }

    synchronized boolean summarize() {
        failures.stream().sorted().forEach(test -> System.out.println("failed: " + test));
        System.out.println(passed + " passed, " + failures.size() + " failed");
        return failures.isEmpty() && passed > 0;
    }
}
