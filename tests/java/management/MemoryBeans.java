// options: -XX:+UseSerialGC -Xmx64m -XX:NewRatio=3 -XX:ActiveProcessorCount=7 -Dgiven=yes
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** Pools, collectors and their notifications, and the beans that describe the JVM and the machine. */
public class MemoryBeans {
    static volatile Object kept;

    static BlockingQueue<Notification> listenTo(Object bean) {
        BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
        ((NotificationEmitter) bean).addNotificationListener((notification, unused) -> queue.add(notification), null, null);
        return queue;
    }

    static void memory() throws InterruptedException {
        MemoryPoolMXBean old = null;
        Map<String, String> pools = new TreeMap<>();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Tenured Gen"))
                old = pool;
            if (pool.getType() == MemoryType.HEAP || pool.getName().equals("Metaspace"))
                pools.put(pool.getName(), Show.sorted(pool.getMemoryManagerNames()) + " "
                        + pool.isUsageThresholdSupported() + " " + pool.isCollectionUsageThresholdSupported() + " "
                        + (pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed()));
        }
        pools.forEach(Show::value);
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            Show.value(collector.getName(), collector.getMemoryPoolNames());

        var full = (com.sun.management.GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().get(1);
        BlockingQueue<Notification> collections = listenTo(full), thresholds = listenTo(ManagementFactory.getMemoryMXBean());
        long count = full.getCollectionCount();
        old.setCollectionUsageThreshold(8 << 20);
        kept = new byte[9 << 20];
        System.gc();
        GcInfo last = full.getLastGcInfo();
        Show.value("last", (last.getId() - count) + " " + (last.getStartTime() <= last.getEndTime()) + " "
                + (last.getMemoryUsageAfterGc().get(old.getName()).getUsed() > 9 << 20));
        var info = GarbageCollectionNotificationInfo.from((CompositeData) collections.take().getUserData());
        Show.value("told", info.getGcName() + ", " + info.getGcAction() + ", " + info.getGcCause());
        Show.value("threshold", thresholds.take().getType() + " " + old.getCollectionUsageThresholdCount());
        old.setUsageThreshold(4 << 20);
        Show.value("usage", thresholds.take().getType() + " " + old.isUsageThresholdExceeded());
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        Show.value("heap", (heap.getUsed() > 9 << 20) + " " + (heap.getMax() == Runtime.getRuntime().maxMemory()));
    }

    static void machine() throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        Show.value("runtime", runtime.getInputArguments().contains("-Dgiven=yes") + " " + runtime.getSpecVersion() + " "
                + (runtime.getPid() == ProcessHandle.current().pid()) + " " + (runtime.getUptime() > 0) + " "
                + (runtime.getStartTime() <= System.currentTimeMillis()));
        Show.value("cores", Runtime.getRuntime().availableProcessors() + " "
                + ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors());
        Show.value("classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400);
        var flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : new String[] {"NewRatio", "UseSerialGC", "DisableExplicitGC", "ObjectAlignmentInBytes", "NoSuchFlag"})
            Show.result(name, () -> flags.getVMOption(name).getValue() + " " + flags.getVMOption(name).getOrigin());
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Show.result("memory", () -> system.getTotalMemorySize() >= system.getFreeMemorySize()
                && system.getCommittedVirtualMemorySize() > 0 && system.getTotalSwapSpaceSize() >= 0);
        Show.result("time", () -> system.getProcessCpuTime() > 0 && system.getProcessCpuLoad() <= 1
                && system.getCpuLoad() <= 1);
        Show.result("descriptors", () -> system.getOpenFileDescriptorCount() >= 3
                && system.getOpenFileDescriptorCount() <= system.getMaxFileDescriptorCount());
        Show.value("server", ManagementFactory.getPlatformMBeanServer()
                .getAttribute(new ObjectName("java.lang:type=Memory"), "Verbose"));
    }

    public static void main(String[] arguments) throws Exception {
        memory();
        machine();
    }
}
