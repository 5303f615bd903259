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

    /** Wide or narrow ranges of values, and among the floating-point ones NaNs and zeroes of both signs. */
    static void sorting(int length) {
        int shift = random.nextInt(64), start = random.nextInt(3), end = length - random.nextInt(3);
        long[] longs = random.longs(length).map(value -> value >> shift).toArray();
        int[] ints = Arrays.stream(longs).mapToInt(value -> (int) value).toArray();
        double[] doubles = Arrays.stream(longs).mapToDouble(value -> value % 9 == 0 ? value * 0.0
                : Double.longBitsToDouble(value)).toArray();
        float[] floats = new float[length];
        for (int i = 0; i < length; i++)
            floats[i] = i % 2 == 0 ? (float) doubles[i] : Float.intBitsToFloat(ints[i]);
        sums.add("sort", () -> {
            Arrays.sort(longs);
            Arrays.sort(floats);
            Arrays.sort(ints, start, end);
            Arrays.sort(doubles, start, end);
            return new Object[] {ints, longs, floats, doubles};
        });
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 500; i++)
            trial(i % 50);
        for (int i = 0; i < 3; i++)
            trial(50_000);
        for (int length = 0; length < 200; length += 3)
            sorting(length);
        sorting(40_000);
        sums.show();
        Show.effect("null", () -> Arrays.fill((int[]) null, 1));
        Show.result("negative", () -> Arrays.copyOf(new int[1], -1));
        Show.result("backward", () -> Arrays.copyOfRange(new int[3], 2, 1));
        Show.result("beyond", () -> Arrays.copyOfRange(new Object[3], 4, 5));
        Show.value("hash of null", Arrays.hashCode((byte[]) null));
    }
}
