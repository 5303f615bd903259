// javac: -XDignore.symbol.file
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import sun.misc.Unsafe;

/** sun.misc.Unsafe, and the buffers that rest on it. */
public class UnsafeAccess {
    static class Target {
        static long shared = 5;
        boolean z;
        byte b;
        char c;
        short s;
        int i = 1;
        long j;
        float f;
        double d;
        Object o;
    }

    static Unsafe unsafe;

    static long offset(String name) throws Exception {
        return unsafe.objectFieldOffset(Target.class.getDeclaredField(name));
    }

    static void fields() throws Exception {
        Target target = (Target) unsafe.allocateInstance(Target.class);
        Show.value("unconstructed", target.i);
        unsafe.putBoolean(target, offset("z"), true);
        unsafe.putByteVolatile(target, offset("b"), (byte) -2);
        unsafe.putChar(target, offset("c"), '\ufffd');
        unsafe.putShort(target, offset("s"), (short) -4);
        unsafe.putOrderedInt(target, offset("i"), -5);
        unsafe.putLongVolatile(target, offset("j"), -6L << 33);
        unsafe.putFloat(target, offset("f"), 7.5f);
        unsafe.putDouble(target, offset("d"), 8.5);
        unsafe.putObject(target, offset("o"), new StringBuilder("young"));
        System.gc();
        Show.value("stored", new Object[] {target.z, target.b, (int) target.c, target.s, target.i, target.j, target.f,
                target.d, target.o});
        Show.value("loaded", new Object[] {unsafe.getBooleanVolatile(target, offset("z")),
                unsafe.getByte(target, offset("b")), (int) unsafe.getChar(target, offset("c")),
                unsafe.getShort(target, offset("s")), unsafe.getFloat(target, offset("f"))});
        Show.value("atomic", new Object[] {unsafe.compareAndSwapInt(target, offset("i"), -5, 9),
                unsafe.compareAndSwapInt(target, offset("i"), -5, 10), unsafe.getAndAddInt(target, offset("i"), 2),
                unsafe.getAndSetLong(target, offset("j"), 3), unsafe.getAndAddLong(target, offset("j"), 1L << 40),
                unsafe.compareAndSwapObject(target, offset("o"), null, "no"),
                unsafe.getAndSetObject(target, offset("o"), "yes"), target.i, target.j, target.o});
        Field shared = Target.class.getDeclaredField("shared");
        Show.value("static", unsafe.getLong(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared)));
        Show.result("static as an instance field", () -> unsafe.objectFieldOffset(shared));
        Show.result("abstract", () -> unsafe.allocateInstance(Number.class));
        Show.effect("checked", () -> unsafe.throwException(new Exception("undeclared")));
        Show.value("scales", new int[] {Unsafe.ARRAY_BYTE_INDEX_SCALE, Unsafe.ARRAY_DOUBLE_INDEX_SCALE,
                Unsafe.ARRAY_OBJECT_INDEX_SCALE, unsafe.addressSize(), unsafe.pageSize()});
    }

    /** Long enough to be cut into parts, and overlapping in both directions. */
    static void blocks() {
        byte[] bytes = new byte[200_000];
        new Random(1).nextBytes(bytes);
        long base = Unsafe.ARRAY_BYTE_BASE_OFFSET, memory = unsafe.allocateMemory(bytes.length);
        unsafe.copyMemory(bytes, base, bytes, base + 3, 150_000);
        unsafe.copyMemory(bytes, base, null, memory, bytes.length);
        unsafe.copyMemory(memory + 1001, memory, 190_000);
        memory = unsafe.reallocateMemory(memory, 2L * bytes.length);
        unsafe.setMemory(memory + 5, 70_000, (byte) 9);
        unsafe.copyMemory(null, memory, bytes, base, bytes.length);
        Show.value("blocks", Arrays.hashCode(bytes) + " " + unsafe.getLong(memory + 70_001));
        unsafe.freeMemory(memory);
        Show.failure("too much", () -> unsafe.allocateMemory(1L << 60));
    }

    static void buffers() {
        for (ByteOrder order : new ByteOrder[] {ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN}) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(201).order(order).position(1);
            buffer.asLongBuffer().put(new long[] {1, -2, 3, 4, 5, 6, 7, 1L << 50});
            int[] ints = new int[16];
            short[] shorts = new short[16];
            buffer.asIntBuffer().get(ints);
            buffer.asShortBuffer().get(shorts);
            Show.value(order.toString(), new Object[] {ints, shorts, buffer.getLong(2), buffer.getShort(8)});
        }
    }

    static void contention() throws InterruptedException {
        AtomicLong counter = new AtomicLong();
        Thread[] threads = new Thread[4];
        Arrays.setAll(threads, index -> new Thread(() -> {
            for (int i = 0; i < 20_000; i++)
                counter.addAndGet(1L << 16 * index);
        }));
        for (Thread thread : threads)
            thread.start();
        for (Thread thread : threads)
            thread.join();
        Show.value("contended", Long.toHexString(counter.get()));
    }

    public static void main(String[] arguments) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = (Unsafe) instance.get(null);
        fields();
        blocks();
        buffers();
        contention();
    }
}
