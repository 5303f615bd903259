// options: -Xbatch
// options: -Xbatch -XX:UseAVX=0
// options: -Xbatch -XX:UseSSE=2

import java.util.Arrays;
import java.util.Random;

/** Loops over arrays, most of them vectorised, with offsets, overlaps, several widths, choices and reductions. */
public class VectorShapes {
    static final int SIZE = 150;
    static final Random RANDOM = new Random(2);
    static final double[] EDGES = {0, -0.0, Double.NaN, 0x1p31, -0x1p31 - 1000, 1e30, -1e300, 2.5, -7.75, 100};

    static final class Data {
        final int[] a = new int[SIZE], b = new int[SIZE];
        final long[] longs = new long[SIZE];
        final double[] x = new double[SIZE], y = new double[SIZE];
        final float[] floats = new float[SIZE];
        final byte[] bytes = new byte[SIZE];
        final short[] shorts = new short[SIZE];
        final char[] chars = new char[SIZE];

        void scramble(int i) {
            a[i] = RANDOM.nextInt();
            b[i] = RANDOM.nextInt() >> RANDOM.nextInt(32);
            longs[i] = RANDOM.nextLong();
            x[i] = EDGES[RANDOM.nextInt(EDGES.length)];
            y[i] = RANDOM.nextBoolean() ? RANDOM.nextGaussian() * 1000 : EDGES[RANDOM.nextInt(3)];
            floats[i] = (float) EDGES[RANDOM.nextInt(EDGES.length)];
            bytes[i] = (byte) (shorts[i] = (short) (chars[i] = (char) RANDOM.nextInt()));
        }
    }

    interface Kernel {
        long run(Data d, int[] other, int start, int end, int k);
    }

    static final Kernel[] KERNELS = {
        (d, other, start, end, k) -> {
            int[] a = d.a;
            for (int i = start; i < end; i++)
                a[i + k] = other[i] + 1;
            return 0;
        },
        (d, other, start, end, k) -> {
            int[] a = d.a;
            for (int i = start; i <= end; i++)
                a[i] = other[i - 1] - other[i + 1] * 3;
            return 0;
        },
        (d, other, start, end, k) -> {
            int[] a = d.a;
            int sum = 0;
            for (int i = start; i + 2 < end; i++) {
                a[i] = i * k;
                sum += other[k + i + 2];
            }
            return sum;
        },
        (d, other, start, end, k) -> {
            int[] a = d.a;
            int to = start + k;
            for (int from = start; from != end; from++)
                a[to++] = other[from] ^ to;
            return to;
        },
        (d, other, start, end, k) -> {
            byte[] bytes = d.bytes;
            for (int i = start; i < end; i++)
                bytes[i] = (byte) -bytes[i - 3 * k];
            return 0;
        },
        (d, other, start, end, k) -> {
            int low = k, high = k, count = 0, bits = -1;
            for (int i = start; i < end; i++) {
                low = Math.min(low, other[i]);
                high = Math.max(other[i], high);
                count += other[i] > 0 ? 1 : 0;
                bits &= other[i] | 0x7ffff0;
            }
            return (low * 31L + high) * 31 + count + bits;
        },
        (d, other, start, end, k) -> {
            long[] longs = d.longs;
            long sum = k, mixed = -k;
            for (int i = start; i < end; i++) {
                int amount = other[i];
                if (longs[i] < 0)
                    sum -= amount;
                mixed ^= Long.rotateLeft(longs[i], 1) >>> k;
            }
            return sum * 31 + mixed;
        },
        (d, other, start, end, k) -> {
            long[] longs = d.longs;
            for (int i = start; i < end; i++)
                other[i] = (int) (longs[i] >>> 20) + (other[i] >> k) + (short) i + (k << other[i]);
            return 0;
        },
        (d, other, start, end, k) -> {
            byte[] bytes = d.bytes;
            short[] shorts = d.shorts;
            char[] chars = d.chars;
            int sum = 0;
            for (int i = start; i < end; i++) {
                sum += bytes[i] & 0xff;
                bytes[i] = (byte) (shorts[i] + chars[i] >> 3);
                chars[i] = (char) (bytes[i] * k);
            }
            return sum;
        },
        (d, other, start, end, k) -> {
            double[] x = d.x, y = d.y;
            short[] shorts = d.shorts;
            byte[] bytes = d.bytes;
            for (int i = start; i < end; i++) {
                shorts[i] = (short) (other[i] = (int) x[i]);
                y[i] = bytes[i] - Math.abs(Math.rint(y[i]));
                bytes[i] = (byte) i;
            }
            return 0;
        },
        (d, other, start, end, k) -> {
            float[] floats = d.floats;
            for (int i = start; i < end; i++) {
                int old = other[i];
                other[i] = (int) floats[i] + Float.floatToRawIntBits(old);
                floats[i] = -(float) old;
            }
            return 0;
        },
        (d, other, start, end, k) -> {
            double[] x = d.x, y = d.y;
            float[] floats = d.floats;
            for (int i = start; i < end; i++) {
                floats[i] = (float) Math.max(x[i], y[i]);
                x[i] = Math.min(Math.floor(x[i]), floats[i]);
            }
            return 0;
        },
        (d, other, start, end, k) -> {
            double[] x = d.x, y = d.y;
            for (int i = start; i < end; i++) {
                double u = x[i], v = y[i];
                other[i] = u < v ? k : i;
                y[i] = u >= v ? u : -v;
                x[i] = Math.fma(u, v, k);
            }
            return 0;
        },
        (d, other, start, end, k) -> {
            int sum = 0, sums = 0, alternating = 1;
            for (int i = start; i < end; i++) {
                sums += sum += other[i];
                alternating = other[i] - alternating;
            }
            return sums + alternating;
        },
        // In the rest, a round loads what the one before has stored, unless another store has come between.
        (d, other, start, end, k) -> {
            int[] a = d.a;
            for (int i = start; i < end; i++)
                a[i] = a[i - 1] * 3 + other[i - 1] + a[i + 1];
            for (int i = end; i > start; i--)
                other[i - 1] = other[i] + (a[i] > 0 ? a[i - 1] : k);
            return 0;
        },
        (d, other, start, end, k) -> {
            int[] a = d.a;
            for (int i = start; i < end; i++) {
                a[i] = a[i - 1] + k;
                other[i] ^= i;
            }
            for (int i = start; i < end; i++) {
                if (i % 3 == 0)
                    other[i - 1] = i;
                a[i] = a[i - 1] + 1;
            }
            return 0;
        },
    };

    public static void main(String[] arguments) {
        for (Kernel kernel : KERNELS) {
            Data d = new Data();
            long hash = 0;
            for (int round = 0; round < 1200; round++) {
                for (int i = round % 8; i < SIZE; i += round == 0 ? 1 : 8)
                    d.scramble(i);
                // Only late, since a check that has failed is compiled otherwise.
                int margin = round < 1000 ? 33 : -2, start = margin + RANDOM.nextInt(20);
                int end = SIZE - margin - RANDOM.nextInt(60), k = RANDOM.nextInt(21) - 10;
                try {
                    hash = hash * 31 + kernel.run(d, round % 2 == 0 ? d.a : d.b, start, end, k);
                } catch (ArrayIndexOutOfBoundsException exception) {
                    hash++;
                }
                hash = hash * 31 + Arrays.deepHashCode(new Object[] {d.a, d.b, d.longs, d.x, d.y, d.floats, d.bytes, d.shorts, d.chars});
            }
            System.out.println(hash);
        }
    }
}
