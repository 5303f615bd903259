// javac: -XDignore.symbol.file
// only: booted
// machine: --memory 128M
// options: -Xmx32m -Xss16m -Dsun.reflect.inflationThreshold=1000000000
// own-process
// expect: recursion through native frames: java.lang.StackOverflowError
// expect: a new thread: java.lang.OutOfMemoryError
// expect: with memory again: it ran
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import sun.misc.Unsafe;

/** With every page of the machine taken, a stack that cannot grow and a thread that cannot start are errors to catch. */
public class NoMemoryLeft {
    static Method recursion;
    static Throwable failure;

    static void recurse(int depth) throws IllegalAccessException {
        try {
            if (depth > 0)
                recursion.invoke(null, depth - 1);
        } catch (InvocationTargetException e) {
            failure = e.getCause();
        } catch (StackOverflowError e) {
            failure = e;
        }
    }

    /** Grows the Java stack now, so that only the native one has to grow later. */
    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    static int takeAll(Unsafe unsafe, long[] blocks) {
        int count = 0;
        for (long size = 1 << 20; size > 16; size /= 2) {
            try {
                for (;;) {
                    long block = unsafe.allocateMemory(size);
                    blocks[count++] = block;
                }
            } catch (OutOfMemoryError expected) {
                continue;
            }
        }
        return count;
    }

    static Throwable tryToStart(Thread thread) {
        try {
            thread.start();
            return null;
        } catch (OutOfMemoryError e) {
            return e;
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException, InterruptedException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        recursion = NoMemoryLeft.class.getDeclaredMethod("recurse", int.class);
        recurse(2);
        descend(100_000);
        Runnable report = () -> System.out.println("with memory again: it ran");
        // A method's first call needs metaspace, so what runs once the memory is gone runs now.
        Thread rehearsal = new Thread(() -> {});
        tryToStart(rehearsal);
        rehearsal.join();
        unsafe.freeMemory(unsafe.allocateMemory(1));
        Thread refused = new Thread(null, report, "refused", 3 << 20);
        long[] blocks = new long[200_000];

        int count = takeAll(unsafe, blocks);
        recurse(Integer.MAX_VALUE);
        Throwable refusal = tryToStart(refused);
        while (count > 0)
            unsafe.freeMemory(blocks[--count]);

        System.out.println("recursion through native frames: " + failure.getClass().getName());
        System.out.println("a new thread: " + refusal.getClass().getName());
        new Thread(report).start();
    }
}
