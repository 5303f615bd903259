// ibrik-options: -Xms8m -Xmx32m -XX:+VerifyAfterGC -XX:+UseParallelGC
// expect: fits: true
// expect: intact: true
// expect: shrinks: true
import java.util.Arrays;

/** Every other large array dies, and then one is wanted that fits into none of the gaps. */
public class Remapping {
    private static final int MEGABYTE = 1 << 20;

    public static void main(String[] arguments) {
        Object[][] arrays = new Object[26][];
        for (int i = 0; i < arrays.length; i++) {
            arrays[i] = new Object[MEGABYTE / 4 - 16];
            arrays[i][arrays[i].length - 1] = new int[] {i};
            arrays[i][0] = i < 2 ? null : arrays[i - 2];
        }
        for (int i = 0; i < arrays.length; i += 2)
            arrays[i] = null;
        Garbage.sink = new byte[14 * MEGABYTE];
        Show.value("fits", Runtime.getRuntime().totalMemory() > 27 * MEGABYTE);
        Garbage.make(4);
        boolean isIntact = true;
        for (int i = 3; i < arrays.length; i += 2)
            isIntact &= arrays[i][0] == arrays[i - 2] && ((int[]) arrays[i][arrays[i].length - 1])[0] == i;
        Show.value("intact", isIntact);
        Arrays.fill(arrays, null);
        System.gc();
        Show.value("shrinks", Runtime.getRuntime().totalMemory() < 20 * MEGABYTE);
    }
}
