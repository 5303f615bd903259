/**
 * A large array has regions of its own and is never copied. When the free regions are too scattered for a new one,
 * the others move aside by edits to the page tables: the Remapping Phase. An array that is too big for Eden goes
 * straight to the old generation, as does any object above -XX:PretenureSizeThreshold.
 *
 * <pre>ibrik run -Xms128m -Xmx128m -Xlog:gc,gc+heap,gc+phases examples/gc/LargeArrays.java</pre>
 */
public class LargeArrays {
    public static void main(String[] arguments) {
        byte[][] arrays = new byte[12][];
        for (int i = 0; i < arrays.length; i++)
            arrays[i] = new byte[8_000_000];
        for (int i = 0; i < arrays.length; i += 2)
            arrays[i] = null;
        arrays[0] = new byte[60_000_000];
        System.out.println("found room for " + arrays[0].length + " bytes");
    }
}
