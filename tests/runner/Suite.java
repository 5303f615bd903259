import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The programs in a folder of tests/bench, and the JVMs that are compared on them: Ibrik first, then its peers. */
record Suite(String name, String folder, boolean isQuick, Mode mode, List<Target> sides) {
    enum Mode {
        ALONE,
        /** Programs that time themselves share a JVM, which saves boots. */
        SHARED,
        /** A program runs as often as its directive {@code rounds} says, in one JVM. */
        ROUNDS,
        /** As ALONE, but every side is Ibrik, and is compared with the first. */
        AGAINST_FIRST
    }

    private static final Target HOSTED = Target.ibrik("Ibrik hosted", "build/ibrik-hosted", List.of("--hosted"));
    private static final Target BOOTED = Target.ibrik("Ibrik booted", "build/ibrik.efi", List.of("--emulate"));
    /** Its clock is a count of instructions. */
    private static final Target COUNTED = Target.ibrik("Ibrik counted", "build/ibrik.efi", List.of("--deterministic"));
    private static final Target ZERO = new Target("Zero", List.of(Project.JAVA, "-zero"), List.of(), List.of());
    private static final Target C1 =
            new Target("HotSpot C1", List.of(Project.JAVA, "-XX:TieredStopAtLevel=1"), List.of(), List.of());
    private static final Target HOTSPOT = Target.HOTSPOT, LINUX = Target.LINUX;
    private static final Target ON_SCREEN =
            new Target("Ibrik booted", List.of(Project.ROOT.resolve("tests/bench/screen/ibrik-java").toString()), List.of(),
                    List.of("launcher", "kernel"));
    private static final Target LINUX_ON_SCREEN = LINUX.with(LINUX.name(), List.of("--screen"));
    private static final Target[] HOSTED_AND_PEERS =
            Stream.concat(Stream.of(HOSTED, HOTSPOT), Target.newerHotSpot().stream()).toArray(Target[]::new);

    static final List<Suite> ALL = List.of(
            quick("startup", "startup",
                    List.of(afterFirmware(BOOTED, "build/ibrik.efi"), afterFirmware(LINUX, "build/linux/vmlinuz"))),
            quick("startup-hosted", "startup", List.of(HOSTED, HOTSPOT)),
            quick("host", "host", interpreting(BOOTED, LINUX)),
            quick("screen", "screen", List.of(ON_SCREEN, LINUX_ON_SCREEN)),
            quick("saving", "saving", Stream.of("usb", "nvme", "ahci").map(Suite::bootedFrom).toList()).in(Mode.AGAINST_FIRST),
            quick("image", "startup", List.of(makingImage("Needed modules"), makingImage("All modules", "--all-modules")))
                    .in(Mode.AGAINST_FIRST),
            quick("interpreter", "interpreter", interpreting(HOSTED, HOTSPOT, ZERO)),
            quick("compiler", "interpreter", with(atPeak(256), "-Dwarmups=15", "-Drounds=30")),
            slow("applications", "../applications", interpreting(HOSTED, HOTSPOT, ZERO)),
            slow("applications-compiled", "../applications", List.of(HOSTED, C1, HOTSPOT)),
            slow("applications-peak", "../applications", atPeak(1024)).in(Mode.ROUNDS),
            slow("applications-booted", "../applications", List.of(BOOTED, LINUX)),
            quick("interpreter-booted", "interpreter", with(interpreting(BOOTED, LINUX), "-Drounds=1")).in(Mode.SHARED),
            quick("jni", "jni", List.of(HOSTED, HOTSPOT)),
            quick("features", "features", List.of(HOSTED, HOTSPOT)),
            slow("features-booted", "features", with(List.of(BOOTED, LINUX), "--cpus", "1", "-Dshrink=4")),
            quick("features-commands", "commands", List.of(
                    new Target("ibrik", List.of(Project.JAVA), List.of("-Dibrik=" + Project.IBRIK), List.of("all")))),
            quick("threads", "threads", interpreting(BOOTED, LINUX)).in(Mode.SHARED),
            quick("gc", "gc", collecting("Parallel", 512, HOSTED, HOTSPOT)),
            quick("gc-serial", "gc", collecting("Serial", 512, HOSTED, HOTSPOT)),
            quick("gc-booted", "gc", collecting("Parallel", 64, BOOTED, LINUX)),
            slow("gc-limits", "gc-limits", collecting("Parallel", 512, HOSTED, HOTSPOT)),
            quick("g1", "gc", concurrent("G1", 512, HOSTED_AND_PEERS)),
            slow("g1-booted", "gc", concurrent("G1", 64, BOOTED, LINUX)),
            quick("g1-goals", "gc-goals", concurrent("G1", 512, HOSTED_AND_PEERS)),
            slow("g1-goals-booted", "gc-goals", concurrent("G1", 64, BOOTED, LINUX)),
            slow("g1-requests", "gc-requests", serving("G1", 512, HOSTED_AND_PEERS)),
            slow("g1-requests-booted", "gc-requests", with(serving("G1", 128, BOOTED, LINUX), "-Drate=2000")),
            slow("zgc", "gc", concurrent("Z", 512, HOSTED_AND_PEERS)),
            slow("zgc-booted", "gc", with(concurrent("Z", 128, BOOTED, LINUX), "-Dmegabytes=64")),
            slow("zgc-live", "gc-live", concurrent("Z", 256, HOSTED_AND_PEERS)),
            quick("zgc-requests", "gc-requests", serving("Z", 512, HOSTED_AND_PEERS)),
            slow("zgc-requests-booted", "gc-requests", with(serving("Z", 128, BOOTED, LINUX), "-Drate=2000")),
            quick("cms", "gc-stable", ownCollectors(HOSTED, 1800, "ConcMarkSweep", "Parallel")),
            // Emulated, twice as much is promoted during a cycle for each live byte, so the heap has more to spare.
            slow("cms-booted", "gc-stable", with(ownCollectors(BOOTED, 384, "ConcMarkSweep", "Parallel"),
                    "-Xmn48m", "-Dmegabytes=256", "-Dturnovers=26")),
            quick("logging", "logging", logging(HOSTED)).in(Mode.AGAINST_FIRST),
            quick("logging-counted", "logging", with(logging(COUNTED), "-Drounds=1", "-Dtrees=20000"))
                    .in(Mode.AGAINST_FIRST),
            quick("barriers", "gc-barriers", barriers(HOSTED)).in(Mode.AGAINST_FIRST),
            slow("barriers-booted", "gc-barriers", with(barriers(BOOTED), "-Dsteps=100000")).in(Mode.AGAINST_FIRST));

    private static Suite quick(String name, String folder, List<Target> sides) {
        return new Suite(name, folder, true, Mode.ALONE, sides);
    }

    private static Suite slow(String name, String folder, List<Target> sides) {
        return new Suite(name, folder, false, Mode.ALONE, sides);
    }

    private Suite in(Mode other) {
        return new Suite(name, folder, isQuick, other, sides);
    }

    private static Target bootedFrom(String medium) {
        return new Target(medium, Project.command(Project.ROOT.resolve("tests/bench/stick-java"), medium), List.of(),
                List.of("build/ibrik", "build/ibrik.efi"));
    }

    private static Target afterFirmware(Target side, String kernel) {
        return new Target(side.name(), Project.command(Project.ROOT.resolve("tests/bench/startup/after-firmware"),
                Project.ROOT.resolve(kernel), side.launcher(), "--"), side.options(), side.products());
    }

    private static Target makingImage(String name, String... options) {
        return new Target(name, Project.command(Project.ROOT.resolve("tests/bench/image-java"), List.of(options)), List.of(),
                List.of("launcher", "kernel"));
    }

    private static List<Target> with(List<Target> sides, String... options) {
        return sides.stream().map(side -> side.with(side.name(), List.of(options))).toList();
    }

    /** All sides get the same heap, all of it mapped from the start, on large pages. */
    private static List<Target> collecting(String collector, int megabytes, Target... sides) {
        List<String> common = List.of("-XX:+Use" + collector + "GC", "-Xms" + megabytes + "m", "-Xmx" + megabytes + "m",
                "-Dmegabytes=" + megabytes, "-XX:+AlwaysPreTouch", "-Xlog:disable", "-Xlog:safepoint,gc:file=gc.log");
        return Stream.of(sides)
                .map(side -> side.with(side.name(),
                        Project.command(common, side.isIbrik() ? List.of() : List.of("-XX:+UseTransparentHugePages"))))
                .toList();
    }

    private static List<Target> concurrent(String collector, int megabytes, Target... sides) {
        return with(collecting(collector, megabytes, sides), "-Dconcurrent=true", "-Dstalls=" + collector.equals("Z"));
    }

    /** The sessions for 512 MB need a heap of 224 MB under HotSpot 17's ZGC. All sides get twice that. */
    private static List<Target> serving(String collector, int megabytes, Target... sides) {
        return with(concurrent(collector, 2 * megabytes * 224 / 512, sides), "-Dmegabytes=" + megabytes);
    }

    private static List<Target> ownCollectors(Target ibrik, int megabytes, String... collectors) {
        List<Target> sides = new ArrayList<>();
        for (String collector : collectors) {
            sides.addAll(collecting(collector, megabytes, ibrik.with(collector, List.of())));
        }
        return sides;
    }

    private static List<Target> barriers(Target ibrik) {
        return ownCollectors(ibrik, 256, "Epsilon", "Parallel", "ConcMarkSweep", "G1", "Z");
    }

    private static List<Target> logging(Target ibrik) {
        String log = "-Xlog:gc*,safepoint,noise:file=all.log";
        return with(List.of(ibrik.with("No log", List.of()), ibrik.with("Log", List.of(log)),
                ibrik.with("Log and timeline", List.of(log, "-XX:TimelineFile=timeline.json"))),
                "-XX:+UseSerialGC", "-Xms64m", "-Xmx64m");
    }

    private static List<Target> atPeak(int megabytes) {
        return collecting("Parallel", megabytes, HOSTED, C1, HOTSPOT);
    }

    private static List<Target> interpreting(Target... sides) {
        return Stream.of(sides).map(side -> side.withOption("-Xint")).toList();
    }
}
