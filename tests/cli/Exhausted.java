import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Takes all native memory, so that no thread can be started to handle a signal, and waits. */
public class Exhausted {
    static final List<ByteBuffer> buffers = new ArrayList<>(10_000);

    static void takeAll(int size) {
        try {
            for (;;) {
                buffers.add(ByteBuffer.allocateDirect(size));
            }
        } catch (OutOfMemoryError expected) {
            return;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("starting");
        Thread.sleep(1);
        for (int size = 1 << 20; size >= 1 << 14; size /= 8) {
            takeAll(size);
        }
        System.out.println("waiting");
        Thread.sleep(Long.MAX_VALUE);
    }
}
