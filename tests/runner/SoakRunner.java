import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Runs on HotSpot, for {@code make soak}: learns what the applications print, and has tests/soak/Soak.java run them. */
final class SoakRunner {
    /** These get a new class loader for each run. */
    private static final List<String> DISPOSABLE = List.of("applications/Lucene", "applications/Rhino",
            "applications/Sunflow", "applications/Xalan", "applications/Javac", "soak/Plugin",
            "java/net/Selectors", "java/threads/Concurrency");
    /** These keep one, since on any JVM they leave references to their classes behind. */
    private static final List<String> LASTING = List.of("applications/H2", "applications/Groovy",
            "applications/GuavaSuites", "applications/Https");
    /**
     * Soft references would keep loaders, but the JDK's cache of locales fails if they last no time at all. A heap
     * that changes its size would hide lost pages. The code cache's pool reports no more than is reserved.
     */
    private static final List<String> OPTIONS =
            List.of("-XX:SoftRefLRUPolicyMSPerMB=1", "-XX:ReservedCodeCacheSize=1g", "-XX:+AlwaysPreTouch");

    private SoakRunner() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Target target = Target.named(Project.setting("ON", "booted4"));
        Project.make(target.products());
        List<Program> programs = Project.listSetting("PROGRAMS", String.join(" ", Project.command(DISPOSABLE, LASTING))).stream()
                .map(name -> Program.at("tests/" + name + ".java"))
                .filter(program -> TestRunner.isSelected(program.name()))
                .toList();
        List<Path> descriptions = new ArrayList<>();
        for (Program program : programs) {
            descriptions.add(describe(program));
        }
        List<String> command = command(target, programs, descriptions);
        System.out.println(String.join(" ", command));
        // Soak reports a hang of Java code itself. This limit is for a machine that hangs as a whole.
        Command.Result result = Command.watch(command, TestRunner.PATIENCE.multipliedBy(3));
        System.err.print(result.error());
        System.out.println(result.status() == 0 ? "The soak passed" : "The soak failed: " + result.ending());
        System.exit(result.status() == 0 ? 0 : 1);
    }

    private static List<String> command(Target target, List<Program> programs, List<Path> descriptions) throws IOException {
        Program soak = Program.at("tests/soak/Soak.java");
        soak.compile();
        String heap = Project.setting("HEAP", "128m");
        long seconds = Math.round(Double.parseDouble(Project.setting("MINUTES", "60")) * 60);
        return Project.command(target.launcher(), "--memory", "1G", "-Xms" + heap, "-Xmx" + heap, OPTIONS,
                programs.stream().flatMap(program -> program.words("options").stream()).toList(), target.options(),
                "-cp", soak.classes, soak.mainClass, seconds,
                TestRunner.PATIENCE.toSeconds(), descriptions);
    }

    /** Returns a file for tests/soak/Application.java. */
    private static Path describe(Program program) throws IOException {
        program.compile();
        Command.Result result = JavaTest.of(program).get(0).runAlone(Target.HOTSPOT);
        if (result.status() != 0) {
            throw new IOException(program.name() + " fails on HotSpot:\n" + result.error());
        }
        Properties properties = new Properties();
        properties.setProperty("main-class", program.mainClass);
        properties.setProperty("class-path", program.classPath(program.classes));
        properties.setProperty("keeps-loader", "" + LASTING.stream().anyMatch(program.name()::contains));
        properties.setProperty("output", result.output());
        Path file = program.classes.resolveSibling(program.mainClass + ".properties");
        try (OutputStream stream = Files.newOutputStream(file)) {
            properties.store(stream, null);
        }
        return file;
    }
}
