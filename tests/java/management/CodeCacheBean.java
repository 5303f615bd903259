// options: -XX:-SegmentedCodeCache -XX:ReservedCodeCacheSize=32m -Xbatch
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;

/** The pool of compiled code. */
public class CodeCacheBean {
    static int mix(int value) {
        return value * 31 ^ value >>> 3;
    }

    public static void main(String[] arguments) {
        MemoryPoolMXBean pool = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(candidate -> candidate.getName().equals("CodeCache")).findFirst().orElseThrow();
        Show.value("kind", pool.getType() + " " + Show.sorted(pool.getMemoryManagerNames()) + " "
                + pool.isUsageThresholdSupported() + " " + pool.getCollectionUsage());
        long before = pool.getUsage().getUsed();
        int sum = 0;
        for (int i = 0; i < 1_000_000; i++)
            sum = mix(sum + i);
        MemoryUsage after = pool.getUsage();
        boolean compiles = ManagementFactory.getCompilationMXBean() != null;
        Show.value("grew", sum + " " + (!compiles || after.getUsed() > before));
        Show.value("limit", after.getMax());
        Show.value("peak", pool.getPeakUsage().getUsed() > before || !compiles);
        Show.value("outside the heap", ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() >= before);
    }
}
