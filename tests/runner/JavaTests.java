import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Compares what the programs in tests/java and tests/applications print, and their exit status, with the installed
 * HotSpot's.
 */
final class JavaTests {
    private final Report report;
    private final Map<JavaTest, JavaTest.Outcome> expected = new ConcurrentHashMap<>();
    private final Set<JavaTest> loners = ConcurrentHashMap.newKeySet();

    JavaTests(Report report) {
        this.report = report;
    }

    List<Job> jobs(List<Target> targets) throws IOException {
        List<JavaTest> tests = Program.findIn("tests/java", "tests/applications").parallelStream()
                .filter(this::isWanted)
                .filter(this::compiles)
                .flatMap(program -> JavaTest.of(program).stream())
                .toList();
        tests.parallelStream().forEach(this::learnOutcome);
        List<Batch> batches = Batch.group(tests.stream().filter(test -> !loners.contains(test)).toList());
        batches.parallelStream().forEach(this::findLoners);

        List<Job> jobs = new ArrayList<>();
        for (Target target : targets) {
            addJobs(jobs, target, batches, tests.stream().filter(test -> isWorthRunning(test, target)).toList());
        }
        addConcurrentJobs(jobs, batches, tests, targets);
        if (targets.stream().anyMatch(target -> !target.isBooted())) {
            addCollectorJobs(jobs, batches, tests);
            addCompilerJobs(jobs, batches, tests);
        }
        return jobs;
    }

    /** Races are boring to a collector that stops the world, so they are booted under the others. */
    private static boolean isWorthRunning(JavaTest test, Target target) {
        return test.runsOn(target)
                && (!test.program().has("concurrent") || !target.isBooted() || test.choosesCollector(target));
    }

    private boolean isWanted(Program program) {
        return TestRunner.isSelected(program.name())
                && (!program.has("slow") || TestRunner.IS_THOROUGH || !TestRunner.NAMES.isEmpty());
    }

    private boolean compiles(Program program) {
        try {
            program.compile();
            return true;
        } catch (IOException e) {
            report.fail(program.name() + ", compiling", e.getMessage());
            return false;
        }
    }

    private void learnOutcome(JavaTest test) {
        expected.put(test, test.isIbrikOnly() ? test.writtenOutcome() : outcomeOnHotSpot(test));
        if (test.asksForOwnProcess() || expected.get(test).status() != 0) {
            loners.add(test);
        }
    }

    /** A program that fails on HotSpot by accident would otherwise pass wherever it fails too. */
    private JavaTest.Outcome outcomeOnHotSpot(JavaTest test) {
        Command.Result result = test.runAlone(Target.HOTSPOT);
        if (result.status() != 0 && !test.program().words("status").contains("" + result.status())) {
            report.fail(test.name() + ", HotSpot",
                    result.ending() + ", which no `// status:` line announces\n" + Report.excerpt(result.error()));
        }
        return JavaTest.Outcome.of(result);
    }

    /** A program that behaves otherwise in company even on HotSpot gets a JVM of its own. */
    private void findLoners(Batch batch) {
        List<JavaTest> comparable = batch.tests.stream().filter(test -> !test.isIbrikOnly()).toList();
        if (batch.tests.size() == 1) {
            loners.addAll(batch.tests);
            return;
        }
        batch.run(comparable, Target.HOTSPOT, (test, result) -> {
            if (!JavaTest.Outcome.of(result).equals(expected.get(test))) {
                loners.add(test);
            }
        });
    }

    private void addCollectorJobs(List<Job> jobs, List<Batch> batches, List<JavaTest> tests) {
        Target hosted = Target.named("hosted");
        List<JavaTest> chosen = tests.stream()
                .filter(test -> test.runsOn(hosted) && (TestRunner.IS_THOROUGH || test.program().has("collectors")))
                .filter(test -> !test.choosesCollector(hosted) && !test.program().has("concurrent"))
                .toList();
        for (String flag : Collector.thatCollect()) {
            addJobs(jobs, hosted.withOption(flag), batches, chosen);
        }
    }

    /** Unless the run is thorough, the collectors share out the booted machines. */
    private void addConcurrentJobs(List<Job> jobs, List<Batch> batches, List<JavaTest> tests, List<Target> targets) {
        Target hosted = Target.named("hosted");
        List<JavaTest> chosen =
                tests.stream().filter(test -> test.program().has("concurrent") && !test.choosesCollector(hosted)).toList();
        List<Target> booted = targets.stream().filter(Target::isBooted).toList();
        List<String> flags = Collector.concurrent();
        for (int i = 0; i < flags.size(); i++) {
            List<Target> machines = new ArrayList<>(
                    TestRunner.IS_THOROUGH || booted.isEmpty() ? booted : List.of(booted.get(i % booted.size())));
            if (booted.size() < targets.size()) {
                machines.addAll(List.of(hosted.withOption("-Xint"), hosted.withOption("-Xcomp"), Target.named("hosted1")));
            }
            for (Target machine : machines) {
                addJobs(jobs, machine.withOption(flags.get(i)), batches, chosen);
            }
        }
    }

    /** Most tests end before their methods are hot, so they run again with everything compiled. */
    private void addCompilerJobs(List<Job> jobs, List<Batch> batches, List<JavaTest> tests) {
        Target eager = Target.named("hosted").withOption("-Xcomp");
        List<JavaTest> chosen = tests.stream()
                .filter(test -> !test.program().has("concurrent"))
                .filter(test -> test.runsOn(eager) && (TestRunner.IS_THOROUGH || !loners.contains(test)))
                .toList();
        addJobs(jobs, eager, batches, chosen);
        addJobs(jobs, eager.withOption("-XX:+DeoptimizeALot"), batches, chosen);
    }

    private void addJobs(List<Job> jobs, Target target, List<Batch> batches, List<JavaTest> tests) {
        for (Batch batch : batches) {
            List<JavaTest> chosen =
                    batch.tests.stream().filter(test -> tests.contains(test) && !loners.contains(test)).toList();
            if (!chosen.isEmpty()) {
                jobs.add(new Job(chosen.get(0).name() + " and " + (chosen.size() - 1) + " more, " + target.name(),
                        target.products(),
                        () -> batch.run(chosen, target, (test, result) -> judge(test, target, result))));
            }
        }
        for (JavaTest test : tests.stream().filter(loners::contains).toList()) {
            jobs.add(new Job(test.name() + ", " + target.name(), target.products(),
                    () -> judge(test, target, test.runAlone(target))));
        }
    }

    private void judge(JavaTest test, Target target, Command.Result result) {
        report.judge(test.name() + ", " + target.name(), test.command(target), expected.get(test), result);
    }
}
