import java.nio.charset.StandardCharsets;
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
