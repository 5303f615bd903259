import java.util.List;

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
        return new Target(name + " " + option, launcher, Project.command(options, option), products);
    }

    boolean isBooted() {
        return isIbrik() && !launcher.contains("--hosted");
    }

    boolean isIbrik() {
        return launcher.get(0).equals(Project.IBRIK);
    }

    /** Whether it takes --cpus and --memory. */
    boolean isMachine() {
        return !launcher.get(0).equals(Project.JAVA);
    }
}
