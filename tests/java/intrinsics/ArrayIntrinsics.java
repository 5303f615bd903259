import java.util.Arrays;
import java.util.Random;

/** java.util.Arrays, with ranges inside and outside the arrays. */
public class ArrayIntrinsics {
    static final Random random = new Random(2);
    static final Checksum sums = new Checksum();

    static void trial(int length) {
        int start = random.nextInt(length + 3) - 1, end = random.nextInt(length + 3) - 1;
        long value = random.nextLong();
        boolean[] booleans = new boolean[length];
        byte[] bytes = new byte[length];
        char[] chars = new char[length];
        short[] shorts = new short[length];
        int[] ints = new int[length];
        long[] longs = new long[length];
        float[] floats = new float[length];
        Object[] strings = new String[length];
        sums.add("fill", () -> {
            Arrays.fill(shorts, (short) value);
            Arrays.fill(floats, Float.NaN);
            Arrays.fill(booleans, start, end, true);
            Arrays.fill(bytes, start, end, (byte) value);
            Arrays.fill(chars, start, end, (char) value);
            Arrays.fill(ints, start, end, (int) value);
            Arrays.fill(longs, start, end, value);
            Arrays.fill(floats, start, end, Float.intBitsToFloat(0x7fc00001));
            Arrays.fill(strings, start, end, value % 5 == 0 ? (Object) value : "text");
            return null;
        });
        sums.add("contents", () -> new Object[] {booleans, bytes, chars, shorts, ints, longs, floats, strings});
        sums.add("equals", () -> new boolean[] {Arrays.equals(bytes, new byte[length]),
                Arrays.equals(chars, chars.clone()), Arrays.equals(shorts, new short[length]),
                Arrays.equals(ints, new int[length]), Arrays.equals(longs, null)});
        sums.add("mismatch", () -> new int[] {Arrays.mismatch(bytes, new byte[length + 1]),
                Arrays.mismatch(chars, new char[length]), Arrays.compare(ints, new int[length]),
                Arrays.mismatch(longs, new long[length]), Arrays.mismatch(floats, floats.clone())});
        sums.add("copyOf", () -> new Object[] {Arrays.copyOf(bytes, end), Arrays.copyOf(longs, end + 5),
                Arrays.copyOf(strings, end), Arrays.copyOf(strings, 1).getClass().getName()});
        sums.add("copyOfRange", () -> new Object[] {Arrays.copyOfRange(chars, start, end),
                Arrays.copyOfRange(ints, start, end + 5), Arrays.copyOfRange(strings, start, end)});
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 500; i++)
            trial(i % 50);
        for (int i = 0; i < 3; i++)
            trial(50_000);
        sums.show();
        Show.effect("null", () -> Arrays.fill((int[]) null, 1));
        Show.result("negative", () -> Arrays.copyOf(new int[1], -1));
        Show.result("backward", () -> Arrays.copyOfRange(new int[3], 2, 1));
        Show.result("beyond", () -> Arrays.copyOfRange(new Object[3], 4, 5));
        Show.value("hash of null", Arrays.hashCode((byte[]) null));
    }
}
