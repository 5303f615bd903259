import java.util.ArrayList;
import java.util.List;

/**
 * A young collection goes ahead if the old generation has room for what is usually promoted. Here little usually
 * survives, and then everything does. The promotion fails, and a full collection in the same pause recovers.
 *
 * <pre>ibrik run -Xms32m -Xmx32m -Xmn24m -Xlog:gc,gc+promotion examples/gc/PromotionFailure.java</pre>
 */
public class PromotionFailure {
    static Object garbage;

    public static void main(String[] arguments) {
        System.gc();
        for (int i = 0; i < 150_000; i++)
            garbage = new byte[1000];
        System.gc();
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 22_000; i++)
            kept.add(new byte[1000]);
        System.out.println("kept " + kept.size() + " arrays");
    }
}
