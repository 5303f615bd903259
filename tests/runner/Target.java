import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Something that Java programs run on. {@code products} are what make has to build for it. */
record Target(String name, List<String> launcher, List<String> options, List<String> products) {
    static final Target HOTSPOT = new Target("HotSpot", List.of(Project.JAVA), List.of(), List.of());
    static final Target LINUX =
            new Target("Linux+HotSpot", List.of(Project.ROOT.resolve("tests/bench/linux-java").toString()), List.of(),
                    List.of("build/linux/initrd"));

    /** {@code hosted}, {@code sanitized} or {@code booted}, and a number of cores, which only the last needs. */
    static Target named(String name) {
        if (!name.matches("hosted|sanitized|(hosted|sanitized|booted)[1-9][0-9]*")) {
            throw new IllegalArgumentException("ON takes hosted, sanitized, hostedN, sanitizedN and bootedN, not " + name);
        }
        return withKernel(
                name, name.startsWith("booted") ? "build/ibrik.efi" : "build/ibrik-" + name.replaceAll("[0-9]", ""));
    }

    private static Target withKernel(String name, String kernel) {
        String cores = name.replaceAll("[a-z]", "");
        List<String> machine = Project.command("--cpus", cores.isEmpty() ? "2" : cores,
                name.startsWith("booted") ? List.of() : List.of("--hosted"));
        return ibrik(name, kernel, machine);
    }

    static Target ibrik(String name, String kernel, List<String> machine) {
        return new Target(name,
                Project.command(Project.IBRIK, "run", "--kernel", Project.ROOT.resolve(kernel), machine),
                Project.words(Project.setting("OPTIONS", "")), List.of("build/ibrik", kernel));
    }

    /** The same machine, with the unit tests in place of the JVM. */
    Target forUnitTests() {
        return withKernel(name, isBooted() ? "build/unit/all.efi" : "build/unit/all-sanitized");
    }

    Target withOption(String option) {
        return with(name + " " + option, List.of(option));
    }

    Target with(String newName, List<String> moreOptions) {
        return new Target(newName, launcher, Project.command(options, moreOptions), products);
    }

    /** The newest JDK that is installed beside this one, if it is newer. Since 25 it can have small headers too. */
    static Optional<Target> newerHotSpot() {
        return Stream.of(Project.JDK.getParent().toFile().listFiles())
                .map(File::toPath)
                .filter(home -> Files.isExecutable(home.resolve("bin/java")) && version(home) > version(Project.JDK))
                .max(Comparator.comparing(Target::version))
                .map(home -> new Target("HotSpot " + version(home), List.of(home.resolve("bin/java").toString()),
                        version(home) >= 25 ? List.of("-XX:+UseCompactObjectHeaders") : List.of(), List.of()));
    }

    private static int version(Path home) {
        Path release = home.resolve("release");
        return Project.findAll("^JAVA_VERSION=\"(\\d+)", Files.exists(release) ? Project.read(release) : "").stream()
                .mapToInt(Integer::parseInt).findFirst().orElse(0);
    }

    String cores() {
        return launcher.get(launcher.indexOf("--cpus") + 1);
    }

    boolean isBooted() {
        return isIbrik() && !launcher.contains("--hosted");
    }

    boolean isIbrik() {
        return launcher.get(0).equals(Project.IBRIK);
    }

    /** Whether it takes --cpus and --memory. */
    boolean isMachine() {
        return !launcher.get(0).endsWith("/bin/java");
    }
}
