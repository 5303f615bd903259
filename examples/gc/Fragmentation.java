/**
 * A sweep moves nothing, so when every other object dies it leaves many small gaps. Small objects are promoted into
 * them. Bigger ones find no room although half of the old generation is free, and CMS falls back on compaction.
 *
 * <pre>ibrik run -XX:+UseConcMarkSweepGC -Xms32m -Xmx32m -Xmn4m -XX:MaxTenuringThreshold=0 \
 *     -XX:+ExplicitGCInvokesConcurrent -Xlog:gc,gc+promotion examples/gc/Fragmentation.java</pre>
 */
public class Fragmentation {
    static byte[][] small = new byte[22_000][], bigger = new byte[1100][];
    static Object garbage;

    static void promoteAll() {
        for (int i = 0; i < 8000; i++)
            garbage = new byte[1000];
    }

    static void dropEveryOther() {
        promoteAll();
        for (int i = 0; i < small.length; i += 2)
            small[i] = null;
        System.gc();
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < small.length; i++)
            small[i] = new byte[1000];
        dropEveryOther();
        for (int i = 0; i < small.length; i += 2)
            small[i] = new byte[900];
        dropEveryOther();
        System.out.println("small objects fit");
        for (int i = 0; i < bigger.length; i++)
            bigger[i] = new byte[10_000];
        promoteAll();
        System.out.println("bigger ones needed a compaction");
    }
}
