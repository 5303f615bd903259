// only: booted
// own-process
// options: -Xms16m -Xmx16m -Xmn2m
// expect: leaked: false
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Threads that come and go, with deep stacks and many locks, give back all their memory. */
public class Churn {
    static final int THREADS = 1500;
    /** Far less than a page for each thread, but enough for the kernel's caches. */
    static final long TOLERANCE = THREADS * 512L;

    static void descend(int depth) {
        if (depth > 0)
            synchronized (new Object()) {
                descend(depth - 1);
            }
    }

    static long freeMemoryAfterChurn(OperatingSystemMXBean system, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            int depth = i % 16 == 0 ? 500 : 1;
            Thread thread = new Thread(null, () -> descend(depth), "churn", i % 3 * (512 << 10));
            thread.start();
            thread.join();
        }
        System.gc();
        return system.getFreeMemorySize() + Runtime.getRuntime().totalMemory();
    }

    public static void main(String[] arguments) throws InterruptedException {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        freeMemoryAfterChurn(system, THREADS); // until the heap and the caches have their final size
        long before = freeMemoryAfterChurn(system, 100);
        long lost = before - freeMemoryAfterChurn(system, THREADS);
        System.err.println(lost + " bytes fewer are free");
        Show.value("leaked", lost > TOLERANCE);
    }
}
