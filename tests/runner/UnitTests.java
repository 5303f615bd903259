import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the C tests of tests/unit, all in one boot, and reads what tests/unit/test.c prints. */
final class UnitTests {
    private UnitTests() {}

    static List<Job> jobs(List<Target> targets, Report report) {
        List<Job> jobs = new ArrayList<>();
        for (Target target : targets.stream().map(Target::forUnitTests).toList()) {
            if (hasSelectedTest(target)) {
                jobs.add(new Job("unit tests, " + target.name(), target.products(), () -> run(target, report)));
            }
        }
        return jobs;
    }

    private static boolean hasSelectedTest(Target target) {
        Path otherPort = Project.ROOT.resolve(target.isBooted() ? "tests/unit/hosted" : "tests/unit/booted");
        return Project.files(Project.ROOT.resolve("tests/unit"), "_test.c").stream()
                .filter(file -> !file.startsWith(otherPort))
                .anyMatch(file -> Project.findAll("^TEST\\((\\w+)\\)", Project.read(file)).stream()
                        .anyMatch(name -> TestRunner.isSelected(Project.ROOT.relativize(file) + " " + name)));
    }

    private static void run(Target target, Report report) {
        List<String> names = TestRunner.NAMES.isEmpty() ? List.of("tests/unit") : TestRunner.NAMES;
        Command.Result result =
                Command.run(Project.command(target.launcher(), "--memory", "512M", names), "", TestRunner.PATIENCE);
        String current = "unit tests";
        StringBuilder messages = new StringBuilder();
        boolean hasFailure = false;
        for (String line : result.output().lines().toList()) {
            if (line.startsWith("RUN ")) {
                current = line.substring("RUN ".length());
                messages.setLength(0);
            } else if (line.startsWith("PASS ")) {
                report.pass();
            } else if (line.startsWith("FAIL ")) {
                report.fail(current + ", " + target.name(), Report.excerpt(messages.toString()));
                hasFailure = true;
            } else {
                messages.append(line).append('\n');
            }
        }
        if (!result.output().endsWith(" failed\n") || result.status() != (hasFailure ? 1 : 0)) {
            report.fail(
                    current + ", " + target.name(), result.ending() + "\n" + Report.excerpt(messages + result.error()));
        }
    }
}
