/**
 * The heap maps pages as it grows. After a full collection that leaves it mostly empty, it gives them back.
 *
 * <pre>ibrik run -Xms16m -Xmx256m -Xlog:gc examples/gc/GrowAndShrink.java</pre>
 */
public class GrowAndShrink {
    static Object kept;

    static void show(String when) {
        System.out.println(when + ": " + (Runtime.getRuntime().totalMemory() >> 20) + " MB");
    }

    public static void main(String[] arguments) {
        show("at first");
        kept = new byte[100_000][1000];
        show("holding 100 MB");
        kept = null;
        System.gc();
        show("after letting go");
    }
}
