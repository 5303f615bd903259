// options: --limit-modules java.management -XX:+UseSerialGC -Xmn16m
// only: hosted
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;

/** The standard beans work without the module jdk.management. */
public class WithoutExtensions {
    public static void main(String[] arguments) {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.setVerbose(true);
        boolean wasVerbose = memory.isVerbose();
        memory.setVerbose(false);
        System.gc();
        Show.value("verbose", new boolean[] {wasVerbose, memory.isVerbose()});
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            Show.value(collector.getName(), collector.getClass());
    }
}
