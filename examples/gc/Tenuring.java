/**
 * Survivors grow a collection older each time, until the tenuring threshold sends them to the old generation. When
 * they fill more than half of a survivor space the threshold drops, and what overflows the space is promoted at once.
 *
 * <pre>ibrik run -Xmx40m -Xmn20m -XX:MaxTenuringThreshold=3 -Xlog:gc,gc+heap,gc+age=trace examples/gc/Tenuring.java</pre>
 */
public class Tenuring {
    static Object garbage;

    static void keepThroughCollections(String what, int kilobytes, int collections) {
        System.out.println(what);
        byte[][] kept = new byte[kilobytes][1000];
        for (int i = 0; i < collections * 16 * 1024; i++)
            garbage = new byte[1000];
        garbage = kept[0];
    }

    public static void main(String[] arguments) {
        System.gc();
        keepThroughCollections("A few survivors reach the greatest age:", 300, 5);
        keepThroughCollections("More of them lower the threshold:", 1500, 3);
        keepThroughCollections("Too many overflow into the old generation:", 6000, 2);
    }
}
