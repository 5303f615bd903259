import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Each kind of memory has its own limit and its own error, and a program can catch each one and go on.
 *
 * <pre>ibrik run -Xmx32m -Xss256k -XX:MaxDirectMemorySize=8m examples/gc/RunningOut.java</pre>
 */
public class RunningOut {
    static void hoard(Supplier<Object> source) {
        List<Object> kept = new ArrayList<>();
        try {
            while (true)
                kept.add(source.get());
        } catch (OutOfMemoryError | StackOverflowError error) {
            kept.clear();
            System.out.println(error);
        }
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    public static void main(String[] arguments) {
        hoard(() -> new byte[12 << 20]);
        hoard(() -> new byte[Integer.MAX_VALUE]);
        hoard(() -> ByteBuffer.allocateDirect(1 << 20));
        hoard(() -> recurse(0));
        // Tiny objects fill the heap so slowly that the Parallel collector may give up first, for its overhead.
        hoard(() -> new long[20]);
    }
}
