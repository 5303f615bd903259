// options: -XX:+UseG1GC -Xmx64m
// options: -XX:+UseZGC -Xmx64m
// own-process
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The pools and managers of G1 and ZGC, and what each manager tells its listeners. */
public class ConcurrentBeans {
    static volatile Object garbage;

    public static void main(String[] arguments) throws InterruptedException {
        Map<String, String> pools = new TreeMap<>(), actions = new ConcurrentHashMap<>();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getType() == MemoryType.HEAP)
                pools.put(pool.getName(), Show.sorted(pool.getMemoryManagerNames()) + " " + pool.isUsageThresholdSupported());
        pools.forEach(Show::value);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            ((NotificationEmitter) collector).addNotificationListener((note, unused) -> {
                var info = GarbageCollectionNotificationInfo.from((CompositeData) note.getUserData());
                actions.put(info.getGcName(), info.getGcAction());
            }, null, null);
        for (int i = 0; i < 20_000; i++)
            garbage = new byte[4096];
        System.gc();
        while (actions.size() < 2)
            Thread.sleep(1);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            Show.value(collector.getName(), actions.get(collector.getName()) + " " + (collector.getCollectionCount() > 0));
    }
}
