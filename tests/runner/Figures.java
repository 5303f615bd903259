import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** What a suite measured: a row for each figure, and a column for each side. Smaller is better. */
final class Figures {
    private static final String SMALL = " x1 (", LARGE = " x10 (";

    private record Pair(String name, double[] small, double[] large) {}

    private final List<Target> sides;
    private final boolean isAgainstFirst;
    private final Map<String, double[]> rows = new LinkedHashMap<>();

    /** With {@code isAgainstFirst}, each side is shown as a multiple of the first. */
    Figures(List<Target> sides, boolean isAgainstFirst) {
        this.sides = sides;
        this.isAgainstFirst = isAgainstFirst;
    }

    /** Of several repetitions, the best is kept. Microseconds are shown as milliseconds. */
    void add(String name, Target side, double value, String unit) {
        if (unit.equals("us")) {
            add(name, side, value / 1000, "ms");
            return;
        }
        double[] row = rows.computeIfAbsent(name + " (" + unit + ")", key -> sides.stream().mapToDouble(any -> Double.NaN).toArray());
        int column = sides.indexOf(side);
        row[column] = Double.isNaN(row[column]) ? value : Math.min(row[column], value);
    }

    /** The best peer's figure over Ibrik's; not a number if a figure is missing or zero. */
    private static double ratio(double[] row) {
        return row.length > 1 && Arrays.stream(row).allMatch(value -> value > 0)
                ? Arrays.stream(row).skip(1).min().orElseThrow() / row[0]
                : Double.NaN;
    }

    private String cell(double[] row, int column) {
        return isAgainstFirst && column > 0 ? format(row[column] / row[0]) + "x" : format(row[column]);
    }

    private String labelFormat() {
        return "%-" + rows.keySet().stream().mapToInt(String::length).reduce(20, Math::max) + "s";
    }

    void print(String title) {
        String label = labelFormat();
        System.out.printf(label, title);
        sides.forEach(side -> System.out.printf(" %20s", side.name()));
        System.out.printf(isAgainstFirst ? "%n" : " %16s%n", "best peer/Ibrik");
        rows.forEach((name, row) -> {
            System.out.printf(label, name);
            IntStream.range(0, row.length).forEach(column -> System.out.printf(" %20s", cell(row, column)));
            System.out.printf(isAgainstFirst ? "%n" : " %16s%n", format(ratio(row)));
        });
        if (!isAgainstFirst) {
            rows.keySet().stream().map(Figures::kindOf).distinct().forEach(this::printMean);
        }
        System.out.println();
        printRanking();
    }

    /** For figures that come as "NAME x1" and "NAME x10": the ratios, worst first, and how each side's figure grows. */
    private void printRanking() {
        List<Pair> pairs = rows.keySet().stream().filter(name -> name.contains(SMALL) && rows.containsKey(name.replace(SMALL, LARGE)))
                .map(name -> new Pair(name.substring(0, name.indexOf(SMALL)), rows.get(name), rows.get(name.replace(SMALL, LARGE))))
                .sorted(Comparator.comparingDouble(pair -> Math.min(ratio(pair.small), ratio(pair.large))))
                .toList();
        if (pairs.isEmpty()) {
            return;
        }
        String label = labelFormat() + " %10s %10s";
        System.out.printf(label, "worst first", "ratio x1", "ratio x10");
        sides.forEach(side -> System.out.printf(" %24s", "growth, " + side.name()));
        for (Pair pair : pairs) {
            System.out.printf("%n" + label, pair.name, format(ratio(pair.small)), format(ratio(pair.large)));
            IntStream.range(0, sides.size()).forEach(i -> System.out.printf(" %24s", format(pair.large[i] / pair.small[i])));
        }
        System.out.printf("%n%n");
    }

    /** Figures named "program: kind" are averaged by kind, and all others together. */
    private static String kindOf(String name) {
        return name.contains(": ") ? name.substring(name.indexOf(": ") + 2) + ": " : "";
    }

    private void printMean(String kind) {
        double[] ratios = rows.entrySet().stream().filter(row -> kindOf(row.getKey()).equals(kind))
                .mapToDouble(row -> ratio(row.getValue())).toArray();
        if (ratios.length > 1) {
            System.out.printf("%sgeometric mean %s, least %s%n", kind,
                    format(Math.exp(Arrays.stream(ratios).map(Math::log).average().orElseThrow())),
                    format(Arrays.stream(ratios).min().orElseThrow()));
        }
    }

    private static String format(double value) {
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, value < 0.1 ? "%.3f" : value < 100 ? "%.2f" : "%.0f", value);
    }
}
