import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Runs on HotSpot, for {@code make bench}, one program at a time. tests/bench/README.md describes its settings. */
final class BenchmarkRunner {
    private static final int REPETITIONS = Integer.parseInt(Project.setting("REPEAT", "1"));
    private static final String RESULT = "(?m)^result (.*)\n";

    private final Suite suite;
    private final Figures figures;
    private final Map<JavaTest, String> firstOutputs = new HashMap<>();
    private boolean hasFailed;

    private BenchmarkRunner(Suite suite) {
        this.suite = suite;
        figures = new Figures(suite.sides(), suite.mode() == Suite.Mode.AGAINST_FIRST);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<Suite> suites = chosenSuites();
        Project.make(suites.stream().flatMap(suite -> suite.sides().stream()).flatMap(side -> side.products().stream())
                .distinct().toList());
        System.out.printf("%s, %d cores, JDK %s; best of %d%n%n",
                Project.findAll("^model name\\s*: (.*)$", Project.read(Project.ROOT.resolve("/proc/cpuinfo"))).get(0),
                Runtime.getRuntime().availableProcessors(), System.getProperty("java.version"), REPETITIONS);
        boolean hasFailed = false;
        for (Suite suite : suites) {
            hasFailed |= !new BenchmarkRunner(suite).run();
        }
        System.exit(hasFailed ? 1 : 0);
    }

    private static List<Suite> chosenSuites() {
        List<String> known = Suite.ALL.stream().map(Suite::name).toList();
        List<String> names = Project.listSetting("SUITES", "");
        if (!names.equals(List.of("all")) && !known.containsAll(names)) {
            System.err.println("SUITES takes `all`, or some of: " + String.join(", ", known));
            System.exit(1);
        }
        boolean wantsAll = names.contains("all");
        return Suite.ALL.stream()
                .filter(suite -> wantsAll || names.contains(suite.name()) || names.isEmpty() && suite.isQuick())
                .filter(suite -> !programsOf(suite).isEmpty())
                .toList();
    }

    private static List<Program> programsOf(Suite suite) {
        return Program.findIn("tests/bench/" + suite.folder())
                .stream()
                .filter(program -> TestRunner.isSelected(program.name()))
                .filter(program -> suite.mode() != Suite.Mode.ROUNDS || program.has("rounds"))
                .toList();
    }

    private boolean run() throws IOException {
        List<JavaTest> runs = new ArrayList<>();
        for (Program program : programsOf(suite)) {
            program.compile();
            JavaTest.of(program).stream().filter(run -> run.runsOn(suite.sides().get(0))).forEach(runs::add);
        }
        if (suite.mode() == Suite.Mode.SHARED) {
            Batch.group(runs).forEach(batch -> onEachSide((side, judge) -> batch.run(batch.tests, side, judge)));
        } else if (suite.mode() == Suite.Mode.ROUNDS) {
            runs.forEach(run -> onEachSide((side, judge) -> judge.accept(run, run.runInRounds(side))));
        } else {
            runs.forEach(run -> onEachSide((side, judge) -> judge.accept(run, run.runAlone(side))));
        }
        figures.print(suite.name());
        return !hasFailed;
    }

    /** The sides take turns, so that a change in the machine's load reaches all of them. */
    private void onEachSide(BiConsumer<Target, BiConsumer<JavaTest, Command.Result>> work) {
        for (int i = 0; i < REPETITIONS; i++) {
            suite.sides().forEach(side -> work.accept(side, (run, result) -> record(run, side, result)));
        }
    }

    private void record(JavaTest run, Target side, Command.Result result) {
        String output = result.output().replaceAll(RESULT, "");
        if (result.status() != 0) {
            fail(run, side, result.ending() + "\n" + Report.excerpt(result.error()));
        } else if (!firstOutputs.computeIfAbsent(run, key -> output).equals(output)) {
            fail(run, side, "differs from the first side in " + Report.firstDifference(firstOutputs.get(run), output));
        } else {
            recordFigures(run, side, result);
        }
    }

    private void recordFigures(JavaTest run, Target side, Command.Result result) {
        List<String> results = Project.findAll(RESULT, result.output());
        if (results.isEmpty()) {
            figures.add(commandName(run), side, result.time().toNanos() / 1e6, "ms");
        }
        for (List<String> words : results.stream().map(Project::words).toList()) {
            int value = words.size() - 2;
            figures.add(rowName(run, String.join(" ", words.subList(0, value))), side,
                    Double.parseDouble(words.get(value)), words.get(value + 1));
        }
    }

    /** A program that is timed whole gives its sizes as {@code -Dtimes=N}. */
    private static String commandName(JavaTest run) {
        String program = run.program().mainClass;
        return Project.findAll("^-Dtimes=(\\d+)$", String.join("\n", run.options())).stream()
                .map(times -> program + ", whole command x" + times).findFirst()
                .orElse(rowName(run, program) + ", whole command");
    }

    private static String rowName(JavaTest run, String name) {
        boolean isAmbiguous = run.program().values("options").size() > 1 && !name.contains(": ");
        return isAmbiguous ? String.join(" ", Project.command(name, run.options())) : name;
    }

    private void fail(JavaTest run, Target side, String explanation) {
        hasFailed = true;
        System.out.print("FAIL " + run.name() + ", " + side.name() + "\n" + explanation.indent(4));
    }
}
