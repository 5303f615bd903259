// options: -Xbatch
// options: -Xbatch -XX:UseAVX=0

import java.util.Arrays;
import java.util.Random;

/** Loops that are vectorised give what their rounds would give one by one, at every length and offset. */
public class Vectors {
    static void ints(int[] to, int[] a, int[] b, int k, int start, int end) {
        for (int i = start; i < end; i++)
            to[i] = ((a[i] * b[i] + k) ^ (a[i] >> 3)) - (b[i] >>> 7 | a[i] << 2);
    }

    static int sum(int[] a, int[] b, int start, int end) {
        int sum = 7;
        for (int i = start; i < end; i++)
            sum += a[i] & b[i];
        return sum;
    }

    static int runningSum(int[] a, int start, int end) {
        int sum = 0;
        for (int i = start; i < end; i++)
            a[i] = sum += a[i];
        return sum;
    }

    static long longs(long[] a, long k, int start, int end) {
        long sum = 1;
        for (int i = start; i < end; i++)
            sum += a[i] = (a[i] << 5) + k;
        return sum;
    }

    static void doubles(double[] a, double[] b, double k, int start, int end) {
        for (int i = start; i < end; i++)
            a[i] = Math.sqrt(a[i] * k + b[i]) / 3;
    }

    static void floats(float[] a, float k, int start, int end) {
        for (int i = start; i < end; i++)
            a[i] = a[i] * k - 1.5f;
    }

    static void chars(char[] a, char[] b, int start, int end) {
        for (int i = start; i < end; i++)
            a[i] = (char) (a[i] * 31 + b[i]);
    }

    static void halvedShorts(short[] a, int start, int end) {
        for (int i = start; i < end; i++)
            a[i] = (short) (a[i] * 3 >> 1);
    }

    static void bytes(byte[] a, byte[] b, int start, int end) {
        for (int i = start; i < end; i++)
            a[i] = (byte) (a[i] + b[i] ^ 0x5a);
    }

    public static void main(String[] arguments) {
        Random random = new Random(1);
        int size = 90;
        int[] a = random.ints(size).toArray(), b = random.ints(size).toArray(), shorter = new int[size - 9];
        long[] longs = random.longs(size).toArray();
        double[] x = random.doubles(size).toArray(), y = random.doubles(size).toArray();
        float[] floats = new float[size];
        char[] text = "x".repeat(size).toCharArray(), other = "ab".repeat(size).toCharArray();
        short[] shorts = new short[size];
        byte[] bytes = new byte[size], noise = new byte[size];
        random.nextBytes(noise);
        long hash = 0;
        int refused = 0;
        for (int round = 0; round < 6000; round++) {
            int start = random.nextInt(40) - (round % 500 == 0 ? 41 : 0), end = random.nextInt(size + 1);
            shorts[end % size] = (short) random.nextInt();
            try {
                ints(round % 3 == 0 ? a : round % 3 == 1 ? b : shorter, a, b, round, start, end);
                hash = hash * 31 + sum(a, b, start, end) + runningSum(b, start, end) + longs(longs, round, start, end);
                doubles(x, y, round, start, end);
                floats(floats, -0.75f, start, end);
                chars(text, other, start, end);
                halvedShorts(shorts, start, end);
                bytes(bytes, noise, start, end);
            } catch (ArrayIndexOutOfBoundsException e) {
                refused++;
            }
            hash = hash * 31 + Arrays.deepHashCode(new Object[] {a, b, shorter, longs, x, floats, text, shorts, bytes});
        }
        System.out.println(hash + " " + refused);
    }
}
