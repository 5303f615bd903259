// options: -XX:+UseConcMarkSweepGC -Xms64m -Xmx64m -Xmn16m -XX:+ExplicitGCInvokesConcurrent
// own-process
// expect: ParNew: [Par Eden Space, Par Survivor Space]
// expect: ConcurrentMarkSweep: [Par Eden Space, Par Survivor Space, CMS Old Gen]
// expect: told: ConcurrentMarkSweep, end of major GC, System.gc()
// expect: cycles: 1
// expect: swept: true
// expect: after the cycle: true
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** A cycle of CMS is one collection of the old generation's manager, as in JDK 11. */
public class CmsBeans {
    private static final String OLD = "CMS Old Gen";

    static volatile Object kept;

    public static void main(String[] arguments) throws InterruptedException {
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            Show.value(collector.getName(), collector.getMemoryPoolNames());
        GarbageCollectorMXBean old = ManagementFactory.getGarbageCollectorMXBeans().get(1);
        BlockingQueue<Object> told = new LinkedBlockingQueue<>();
        ((NotificationEmitter) old).addNotificationListener((note, unused) -> told.add(note.getUserData()), null, null);
        kept = new byte[14 << 20]; // too big for Eden, and too small to start a cycle
        kept = null;
        System.gc();
        var info = GarbageCollectionNotificationInfo.from((CompositeData) told.take());
        Show.value("told", info.getGcName() + ", " + info.getGcAction() + ", " + info.getGcCause());
        Show.value("cycles", old.getCollectionCount());
        GcInfo cycle = info.getGcInfo();
        long after = cycle.getMemoryUsageAfterGc().get(OLD).getUsed();
        Show.value("swept", cycle.getMemoryUsageBeforeGc().get(OLD).getUsed() - after > 12 << 20);
        Show.value("after the cycle", ManagementFactory.getMemoryPoolMXBeans().stream()
                .anyMatch(pool -> pool.getName().equals(OLD) && pool.getCollectionUsage().getUsed() == after));
    }
}
