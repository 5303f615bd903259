import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.util.Locale;
import java.util.function.LongSupplier;

/** Something that a leak would use up, and by how much it may rise by chance. Sizes are in KB. */
enum Gauge {
    /** All that the kernel has given out, but for what the next two explain. The heap's size is fixed. */
    PAGES(2048, () -> (usedMemory() - pool("Metaspace").getCommitted() - pool("CodeCache").getCommitted()) >> 10),
    METADATA(512, () -> pool("Metaspace").getCommitted() >> 10),
    /** The code cache grows in steps of 2 MB. */
    CODE(2048, () -> pool("CodeCache").getCommitted() >> 10),
    /** G1 and ZGC count whole regions. */
    HEAP(4096, () -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10),
    BUFFERS(64, () -> ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed).sum() >> 10),
    LOADERS(1, Application::lingeringLoaders),
    /** An HttpClient keeps its threads and descriptors for some seconds after it has been collected. */
    THREADS(6, () -> ManagementFactory.getThreadMXBean().getThreadCount()),
    FILES(8, () -> system().getOpenFileDescriptorCount());

    final long allowance;
    private final LongSupplier reader;

    Gauge(long allowance, LongSupplier reader) {
        this.allowance = allowance;
        this.reader = reader;
    }

    long read() {
        return reader.getAsLong();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** On Ibrik, the bytes of all physical pages that are not free. */
    static long usedMemory() {
        return system().getCommittedVirtualMemorySize();
    }

    private static UnixOperatingSystemMXBean system() {
        return (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    }

    private static MemoryUsage pool(String name) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals(name))
                .findFirst().orElseThrow().getUsage();
    }
}
