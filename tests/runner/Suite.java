import java.util.List;
import java.util.stream.Stream;

/**
 * The programs in a folder of tests/bench, and the JVMs that are compared on them: Ibrik first, then its peers.
 * Programs that time themselves may share a JVM, which saves boots.
 */
record Suite(String name, String folder, boolean isQuick, boolean sharesJvm, List<Target> sides) {
    private static final Target HOSTED = Target.ibrik("Ibrik hosted", "build/ibrik-hosted", List.of("--hosted"));
    private static final Target BOOTED = Target.ibrik("Ibrik booted", "build/ibrik.efi", List.of("--emulate"));
    private static final Target ZERO = new Target("Zero", List.of(Project.JAVA, "-zero"), List.of(), List.of());
    private static final Target C1 =
            new Target("HotSpot C1", List.of(Project.JAVA, "-XX:TieredStopAtLevel=1"), List.of(), List.of());

    static final List<Suite> ALL = List.of(new Suite("startup", "startup", true, false, List.of(BOOTED, Target.LINUX)),
            new Suite("startup-hosted", "startup", true, false, List.of(HOSTED, Target.HOTSPOT)),
            new Suite("host", "host", true, false, interpreting(BOOTED, Target.LINUX)),
            new Suite("interpreter", "interpreter", true, false, interpreting(HOSTED, Target.HOTSPOT, ZERO)),
            new Suite("compiler", "interpreter", true, false, atPeak(HOSTED, C1, Target.HOTSPOT)),
            new Suite("applications", "../applications", false, false, interpreting(HOSTED, Target.HOTSPOT, ZERO)),
            new Suite("applications-compiled", "../applications", false, false, List.of(HOSTED, C1, Target.HOTSPOT)),
            new Suite("applications-booted", "../applications", false, false, List.of(BOOTED, Target.LINUX)),
            new Suite(
                    "interpreter-booted", "interpreter", true, true, withOneRound(interpreting(BOOTED, Target.LINUX))),
            new Suite("jni", "jni", true, false, List.of(HOSTED, Target.HOTSPOT)),
            new Suite("threads", "threads", true, true, interpreting(BOOTED, Target.LINUX)),
            new Suite("gc", "gc", true, false, collecting("Parallel", 512, HOSTED, Target.HOTSPOT)),
            new Suite("gc-serial", "gc", true, false, collecting("Serial", 512, HOSTED, Target.HOTSPOT)),
            new Suite("gc-booted", "gc", true, false, collecting("Parallel", 64, BOOTED, Target.LINUX)),
            new Suite("gc-limits", "gc-limits", false, false, collecting("Parallel", 512, HOSTED, Target.HOTSPOT)));

    /** Both sides get the same heap, all of it mapped from the start, on large pages. */
    private static List<Target> collecting(String collector, int megabytes, Target... sides) {
        List<String> common = List.of("-XX:+Use" + collector + "GC", "-Xms" + megabytes + "m", "-Xmx" + megabytes + "m",
                "-Dmegabytes=" + megabytes, "-XX:+AlwaysPreTouch", "-Xlog:safepoint:file=gc.log");
        return Stream.of(sides)
                .map(side
                        -> new Target(side.name(), side.launcher(),
                                Project.command(side.options(), common,
                                        side.isIbrik() ? List.of() : List.of("-XX:+UseTransparentHugePages")),
                                side.products()))
                .toList();
    }

    /** Both sides have compiled the programs, and touched their heaps, before the timing starts. */
    private static List<Target> atPeak(Target... sides) {
        return collecting("Parallel", 256, sides).stream()
                .map(side -> side.withOption("-Dwarmups=15").withOption("-Drounds=30"))
                .map(side -> new Target(side.name().replaceAll(" -D.*", ""), side.launcher(), side.options(), side.products()))
                .toList();
    }

    private static List<Target> interpreting(Target... sides) {
        return Stream.of(sides).map(side -> side.withOption("-Xint")).toList();
    }

    private static List<Target> withOneRound(List<Target> sides) {
        return sides.stream().map(side -> new Target(side.name(), side.launcher(),
                Project.command(side.options(), "-Drounds=1"), side.products())).toList();
    }
}
