// ibrik-options: -Xbatch -XX:CompileThreshold=300
// collectors
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** What the JDK builds on Unsafe's accessors, and UTF-16 strings: interpreted at first, and then compiled. */
public class RawAccesses {
    static final VarHandle FLAG = field("flag", boolean.class), SMALL = field("small", byte.class),
            LETTER = field("letter", char.class), RATIO = field("ratio", float.class),
            WEIGHT = field("weight", double.class), NEXT = field("next", Object.class);
    static final AtomicInteger ints = new AtomicInteger();
    static final AtomicLong longs = new AtomicLong();
    static final AtomicReference<String> texts = new AtomicReference<>("");

    boolean flag;
    byte small;
    char letter;
    float ratio;
    double weight;
    Object next;

    static VarHandle field(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(RawAccesses.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long narrowValues(ByteBuffer buffer, int at, long value) {
        buffer.put(at, (byte) value).putShort(at + 1, (short) value).putChar(at + 3, (char) -2);
        return buffer.get(at + 2) + 3L * buffer.getShort(at) + 5L * buffer.getChar(at + 2) + buffer.getShort(at + 3);
    }

    static long wideValues(ByteBuffer buffer, int at, long value) {
        buffer.putLong(at, value).putInt(at + 7, (int) value).putFloat(at + 11, value).putDouble(at + 15, value);
        return buffer.getLong(at + 3) + buffer.getInt(at + 13) + (long) buffer.getFloat(at + 11)
                + (long) buffer.getDouble(at + 15);
    }

    /** The array must show what was stored through the buffer, and the other way round. */
    static long aliases(ByteBuffer buffer, byte[] bytes, long value) {
        long before = bytes[1] + buffer.getShort(2);
        buffer.putShort(0, (short) value);
        bytes[2] = (byte) (value >> 20);
        return before * 31 + bytes[1] + buffer.getShort(2);
    }

    long fields(long value) {
        long before = small + letter;
        FLAG.setRelease(this, value < 0);
        SMALL.set(this, (byte) value);
        LETTER.setVolatile(this, (char) value);
        RATIO.set(this, (float) value);
        WEIGHT.setOpaque(this, 0.5);
        VarHandle.acquireFence();
        long plain = small + letter + (long) ratio + (flag ? 1 : 0);
        weight += value;
        VarHandle.fullFence();
        return before + 7 * plain + ((boolean) FLAG.get(this) ? 2 : 0) + (byte) SMALL.getVolatile(this)
                + (char) LETTER.get(this) + (long) (float) RATIO.getAcquire(this) + (long) (double) WEIGHT.get(this);
    }

    long atomics(long value) {
        boolean wasSelf = NEXT.getAndSet(this, value < 0 ? this : null) == this;
        return ints.getAndAdd((int) value) + 3L * ints.getAndSet((int) (value >> 9)) + ints.incrementAndGet()
                + longs.getAndAdd(value) + 5 * longs.getAndSet(-value) + longs.decrementAndGet()
                + texts.getAndSet(Long.toString(value)).hashCode() + (wasSelf ? 1 : 0);
    }

    static long wideText(StringBuilder builder, long value) {
        builder.setLength(1);
        builder.append((char) value).append('\uffee').append('x').setCharAt(1, (char) (value >> 16));
        String text = builder.toString();
        return text.charAt(1) + 3L * text.charAt(2) + builder.charAt(3) + text.indexOf('x');
    }

    public static void main(String[] arguments) {
        byte[] bytes = new byte[40];
        ByteBuffer[] buffers = {ByteBuffer.wrap(bytes), ByteBuffer.allocateDirect(40),
                ByteBuffer.allocate(40).order(ByteOrder.LITTLE_ENDIAN),
                ByteBuffer.allocateDirect(40).order(ByteOrder.LITTLE_ENDIAN)};
        RawAccesses holder = new RawAccesses();
        StringBuilder builder = new StringBuilder("\u0416");
        long[] sums = new long[6];
        long value = 1;
        for (int i = 0; i < 4000; i++) {
            value = value * 6364136223846793005L + 1442695040888963407L;
            ByteBuffer buffer = buffers[i % 4];
            long[] results = {narrowValues(buffer, i % 17, value), wideValues(buffer, i % 17, value),
                    aliases(buffers[0], bytes, value), holder.fields(value), holder.atomics(value),
                    wideText(builder, value)};
            for (int j = 0; j < sums.length; j++)
                sums[j] = sums[j] * 1_000_003 + results[j];
        }
        for (long sum : sums)
            System.out.println(sum);
    }
}
