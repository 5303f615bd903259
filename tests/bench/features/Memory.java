// javac: -XDignore.symbol.file
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Direct buffers, native memory, references, interning, explicit collections and heap dumps. */
public class Memory {
    private static final Unsafe UNSAFE = findUnsafe();

    private static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }
    private static long allocateDirect(int count, int bytes) {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += ByteBuffer.allocateDirect(bytes).putInt(i).getInt(0);
        return sum;
    }

    private static long allocateUntouched(int count) {
        for (int i = 0; i < count; i++)
            UNSAFE.freeMemory(UNSAFE.allocateMemory(1 << 20 << i % 7));
        return count;
    }

    private static long reallocate(int count) {
        long block = 0;
        for (long i = 0; i < count; i++) {
            block = UNSAFE.reallocateMemory(block, (i + 1) * 4096);
            UNSAFE.putLong(block + i * 4096, i);
        }
        long middle = UNSAFE.getLong(block + count / 2 * 4096L);
        UNSAFE.freeMemory(block);
        return middle;
    }

    /** Every other block is freed, and then replaced by one that does not fit into its hole. */
    private static long fragment(int count) {
        long[] blocks = new long[count];
        for (int i = 0; i < count; i++)
            blocks[i] = UNSAFE.allocateMemory(i % 4 == 0 ? 20_000 : 16 + i % 3000);
        for (int i = 0; i < count; i += 2) {
            UNSAFE.freeMemory(blocks[i]);
            blocks[i] = UNSAFE.allocateMemory(i % 8 == 0 ? 70_000 : 3100 + i % 3000);
        }
        for (long block : blocks)
            UNSAFE.freeMemory(block);
        return count;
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
        Feature.time("untouched native blocks", 200, Memory::allocateUntouched);
        Feature.time("reallocate a native block", 400, Memory::reallocate);
        Feature.time("fragment native memory", 4000, Memory::fragment);
        Feature.time("access a direct buffer", 2000, Memory::accessDirect);
        Feature.time("copy to a direct buffer", 100_000, Memory::copyDirect);
        Feature.time("intern", 50_000, Memory::intern);
        Feature.time("identity hashes", 50_000, Memory::identities);
        Feature.time("clone", 300_000, Memory::cloneSmall);
        Feature.time("weak references", 20_000, Memory::weaken);
        Feature.time("cleaners", 20_000, Memory::clean);
    }
}
