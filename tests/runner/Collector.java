import java.util.List;

/** The options that choose Ibrik's collectors, read from the JVM's own table so that a new collector is tested too. */
final class Collector {
    private Collector() {}

    /** Epsilon is left out, as tests allocate more than their heaps hold. */
    static List<String> thatCollect() {
        return matching("(?!Epsilon)\\w+");
    }

    static List<String> concurrent() {
        return matching("ConcMarkSweep|G1|Z");
    }

    static boolean isChosenBy(String option) {
        return option.matches("-XX:\\+Use\\w+GC");
    }

    private static List<String> matching(String pattern) {
        String table = Project.read(Project.ROOT.resolve("jvm/options/flags.h"));
        return Project.findAll("^ +X\\((Use(?:" + pattern + ")GC),", table).stream().map(flag -> "-XX:+" + flag).toList();
    }
}
