// options: -Xmx128m -XX:MaxMetaspaceSize=12m -XX:MaxDirectMemorySize=4m
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The two kinds of memory outside the heap: their limits, and that they come back. */
public class Metaspace {
    private static int fill(Supplier<Object> supplier) {
        List<Object> kept = new ArrayList<>();
        try {
            while (true)
                kept.add(supplier.get());
        } catch (OutOfMemoryError error) {
            int count = kept.size();
            kept.clear();
            System.out.println(error.getMessage().replaceAll("allocated: \\d+", "allocated: N"));
            return count;
        }
    }

    private static void check(Supplier<Object> supplier) {
        int count = fill(supplier);
        for (int i = 0; i < count + count / 2; i++)
            supplier.get();
        System.out.println("reused");
    }

    public static void main(String[] arguments) {
        "loads the classes that the handler needs: 1".replaceAll("needs: \\d+", "N");
        check(() -> ByteBuffer.allocateDirect(1 << 19));
        check(Isolated::new);
    }
}
