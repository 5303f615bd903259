import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One program with one of its sets of options. */
record JavaTest(Program program, List<String> options) {
    record Outcome(int status, String output) {
        static Outcome of(Command.Result result) {
            return new Outcome(result.status(), result.output());
        }
    }

    static List<JavaTest> of(Program program) {
        List<String> optionLines = program.has("options") ? program.values("options") : List.of("");
        return optionLines.stream().map(line -> new JavaTest(program, program.expand(line))).toList();
    }

    String name() {
        return String.join(" ", Project.command(program.name(), options));
    }

    boolean runsOn(Target target) {
        return (!program.has("only") || program.words("only").contains(target.isBooted() ? "booted" : "hosted"))
                && collectors(target) <= 1;
    }

    boolean choosesCollector(Target target) {
        return collectors(target) > 0;
    }

    /** A test of one collector does not run when OPTIONS ask for another. */
    private long collectors(Target target) {
        return command(target).stream().filter(Collector::isChosenBy).distinct().count();
    }

    /** Whether its output is written down, because HotSpot cannot run it or behaves otherwise. */
    boolean isIbrikOnly() {
        return program.has("expect") || Files.exists(program.sibling(".expected"));
    }

    Outcome writtenOutcome() {
        String output = program.has("expect") ? program.lines("expect") : Project.read(program.sibling(".expected"));
        int status = program.has("status") ? Integer.parseInt(program.words("status").get(0)) : 0;
        return new Outcome(status, new String(output.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
    }

    boolean asksForOwnProcess() {
        return program.has("own-process") || program.has("stdin") || program.has("arguments") || program.has("slow");
    }

    /** All of the command line that precedes the main class. */
    List<String> launch(Target target, Path classes) {
        return Project.command(target.launcher(), target.isMachine() ? program.words("machine") : List.of(),
                target.options(), options, target.isIbrik() ? program.words("ibrik-options") : List.of(),
                "-Djava.library.path=" + classes, "-cp", program.classPath(classes));
    }

    List<String> command(Target target) {
        return Project.command(launch(target, program.classes), program.mainClass, program.words("arguments"));
    }

    Command.Result runInRounds(Target target) {
        List<String> command = new ArrayList<>(launch(target, program.classes));
        command.add(command.remove(command.size() - 1) + ":" + Project.BUILD.resolve("runner")); // the class path
        return Command.run(Project.command(command, "RoundsMain", program.mainClass, program.words("rounds")), "",
                TestRunner.PATIENCE);
    }

    Command.Result runAlone(Target target) {
        Duration patience = TestRunner.PATIENCE.multipliedBy(program.has("slow") ? 10 : 1);
        return Command.run(command(target), program.lines("stdin"), patience);
    }
}
