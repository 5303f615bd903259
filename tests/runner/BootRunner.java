import java.io.IOException;
import java.util.List;

/** Runs on HotSpot, for {@code make boots}: boots tests/soak/Boot.java many times, one boot after another. */
final class BootRunner {
    /** Their number shares no factor with that of the collectors, so that every pair comes up. */
    private static final String MACHINES = "booted4 booted1 booted2 booted3";
    private static final List<String> HEAP = List.of("-Xms24m", "-Xmx24m", "-XX:+AlwaysPreTouch");

    private BootRunner() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<Target> machines = Project.listSetting("ON", MACHINES).stream().map(Target::named).toList();
        Project.make(machines.stream().flatMap(machine -> machine.products().stream()).distinct().toList());
        Program boot = Program.at("tests/soak/Boot.java");
        boot.compile();
        List<String> program = Project.command(HEAP, "-cp", boot.classes, boot.mainClass);
        String sums = Command.run(Project.command(Project.JAVA, program, 0), "", TestRunner.PATIENCE)
                .output().lines().findFirst().orElseThrow();

        List<String> collectors = Collector.thatCollect();
        Report report = new Report();
        for (int i = 0; i < Integer.parseInt(Project.setting("COUNT", "200")); i++) {
            Target machine = machines.get(i % machines.size());
            if (machine.options().stream().noneMatch(Collector::isChosenBy)) {
                machine = machine.withOption(collectors.get(i % collectors.size()));
            }
            boot("boot " + (i + 1) + ", " + machine.name(), machine, program, sums, i % 100, report);
        }
        System.exit(report.summarize() ? 0 : 1);
    }

    private static void boot(String name, Target machine, List<String> program, String sums, int status, Report report) {
        List<String> command = Project.command(machine.launcher(), machine.options(), program, status);
        Command.Result result = Command.run(command, "", TestRunner.PATIENCE);
        String output = sums + "\n" + machine.cores() + " cores\nno page lost\n";
        report.judge(name, command, new JavaTest.Outcome(status, output), result);
        Report.printTime(name, result.time());
    }
}
