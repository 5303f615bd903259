import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Takes all native memory, so that no thread can be started to handle a signal, and waits. */
public class Exhausted {
    /** Every size, since each has a list of free blocks of its own. */
    static void takeAll(Unsafe unsafe) {
        for (long size = 1 << 20; size > 0; size -= Math.max(size / 8, 1)) {
            try {
                for (;;) {
                    unsafe.allocateMemory(size);
                }
            } catch (OutOfMemoryError expected) {
                continue;
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        // What runs without memory must have run before.
        for (String state : new String[] {"starting", "waiting"}) {
            boolean isRehearsal = state.equals("starting");
            if (!isRehearsal) {
                takeAll(unsafe);
            }
            System.out.println(state);
            Thread.sleep(isRehearsal ? 1 : Long.MAX_VALUE);
        }
    }
}
