import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** Direct buffers, references, interning, explicit collections and heap dumps. */
public class Memory {
    private static long allocateDirect(int count, int bytes) {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += ByteBuffer.allocateDirect(bytes).putInt(i).getInt(0);
        return sum;
    }

    private static long accessDirect(int rounds) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            for (buffer.clear(); buffer.hasRemaining();)
                buffer.putInt(round);
            for (buffer.flip(); buffer.hasRemaining();)
                sum += buffer.getLong();
        }
        return sum;
    }

    private static long copyDirect(int count) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1024);
        byte[] bytes = new byte[100];
        int[] numbers = new int[64];
        for (int i = 0; i < count; i++) {
            buffer.clear().put(bytes).flip().get(bytes);
            buffer.clear().asIntBuffer().put(numbers);
        }
        return buffer.position();
    }

    private static long intern(int count) {
        List<String> kept = new ArrayList<>();
        for (int i = 0; i < count; i++)
            kept.add(("name" + i / 2).intern());
        return kept.size();
    }

    private static long identities(int count) {
        Map<Object, Object> map = new IdentityHashMap<>();
        for (int i = 0; i < count; i++)
            map.put(new Object(), map);
        return map.size();
    }

    private static long cloneSmall(int count) {
        int[] numbers = {1, 2, 3};
        ArrayList<Integer> list = new ArrayList<>(List.of(1, 2));
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += numbers.clone()[i % 3] + ((List<?>) list.clone()).size() + Thread.State.values().length;
        return sum;
    }

    private static long weaken(int count) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<Object>> references = new ArrayList<>();
        for (int i = 0; i < count; i++)
            references.add(new WeakReference<>(new Object(), queue));
        System.gc();
        for (int i = 0; i < count; i++)
            queue.remove();
        return references.size();
    }

    private static long clean(int count) throws InterruptedException {
        Cleaner cleaner = Cleaner.create();
        CountDownLatch cleaned = new CountDownLatch(count);
        for (int i = 0; i < count; i++)
            cleaner.register(new Object(), cleaned::countDown);
        System.gc();
        cleaned.await();
        return count;
    }

    private static long collect(int count) {
        for (int i = 0; i < count; i++)
            System.gc();
        return count;
    }

    private static long askForUsage(int count) {
        Runtime runtime = Runtime.getRuntime();
        return IntStream.range(0, count).filter(i -> runtime.freeMemory() <= runtime.totalMemory()).count();
    }

    private static long dump(int entries) throws IOException {
        Map<Integer, String> map = new HashMap<>();
        for (int i = 0; i < entries; i++)
            map.put(i, "value " + i);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(entries + ".hprof", true);
        return map.size();
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("System.gc", 5, Memory::collect);
        Feature.time("ask for free memory", 10_000, Memory::askForUsage);
        Feature.time("heap dump", 20_000, Memory::dump);
        Feature.time("small direct buffers", 10_000, count -> allocateDirect(count, 256));
        Feature.time("large direct buffers", 20, count -> allocateDirect(count, 1 << 20));
        Feature.time("access a direct buffer", 2000, Memory::accessDirect);
        Feature.time("copy to a direct buffer", 100_000, Memory::copyDirect);
        Feature.time("intern", 50_000, Memory::intern);
        Feature.time("identity hashes", 50_000, Memory::identities);
        Feature.time("clone", 300_000, Memory::cloneSmall);
        Feature.time("weak references", 20_000, Memory::weaken);
        Feature.time("cleaners", 20_000, Memory::clean);
    }
}
