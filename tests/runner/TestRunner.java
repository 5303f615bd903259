import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Runs on HotSpot, for {@code make test}. tests/README.md describes its settings. */
final class TestRunner {
    static final List<String> NAMES = Project.listSetting("ONLY", "");
    static final boolean IS_THOROUGH = Project.setting("THOROUGH", "").equals("yes");
    static final Duration PATIENCE = Duration.ofSeconds(Long.parseLong(Project.setting("PATIENCE", "180")));

    private TestRunner() {}

    static boolean isSelected(String test) {
        return NAMES.isEmpty() || NAMES.stream().anyMatch(test::contains);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<Target> targets =
                Project.listSetting("ON", "booted4 booted2 booted1 sanitized").stream().map(Target::named).toList();
        Report report = new Report();
        List<Job> jobs = new ArrayList<>(UnitTests.jobs(targets, report));
        jobs.addAll(new JavaTests(report).jobs(targets));
        jobs.addAll(commandLineJobs(report));
        Project.make(jobs.stream().flatMap(job -> job.products().stream()).distinct().toList());

        ExecutorService workers = Executors.newFixedThreadPool(Project.JOBS);
        for (int i = 0; i < Integer.parseInt(Project.setting("REPEAT", "1")); i++) {
            jobs.forEach(job -> workers.execute(() -> run(job, report)));
        }
        workers.shutdown();
        workers.awaitTermination(1, TimeUnit.DAYS);
        System.exit(report.summarize() ? 0 : 1);
    }

    private static void run(Job job, Report report) {
        long start = System.nanoTime();
        try {
            job.work().run();
        } catch (RuntimeException e) {
            report.fail(job.name(), e.toString());
        }
        Report.printTime(job.name(), Duration.ofNanos(System.nanoTime() - start));
    }

    private static List<Job> commandLineJobs(Report report) {
        List<String> products = List.of("build/ibrik", "build/ibrik.efi", "build/ibrik-hosted",
                "build/tests/cli/compiled", "build/tests/unruly_kernel.efi", "build/tests/usb_kernel.efi",
                "build/unit/all.efi", "build/ibrik-notices.txt");
        List<Job> jobs = new ArrayList<>();
        for (Path file : Project.files(Project.ROOT.resolve("tests/cli"), "_test.sh")) {
            for (String function : Project.findAll("^((?:slow_)?test_\\w+)\\(\\)", Project.read(file))) {
                String name = Project.ROOT.relativize(file) + ":" + function;
                boolean isDue = !function.startsWith("slow_") || IS_THOROUGH
                        || NAMES.stream().anyMatch(function::contains);
                if (isDue && isSelected(name)) {
                    jobs.add(new Job(name, products, () -> runCommandLineTest(name, file, function, report)));
                }
            }
        }
        return jobs;
    }

    private static void runCommandLineTest(String name, Path file, String function, Report report) {
        Command.Result result = Command.run(
                Project.command(Project.ROOT.resolve("tests/cli/harness.sh"), file, function), "", PATIENCE);
        if (result.status() == 0) {
            report.pass();
        } else {
            report.fail(name, result.ending() + "\n" + Report.excerpt(result.output() + result.error()));
        }
    }
}
