// options: -Xbatch
// options: -Xbatch -XX:UseSSE=2

import java.util.Random;

/** Instructions that read memory themselves, choose without a branch, or exist only on some processors. */
public class Operands {
    static final double[] EDGES = {0, -0.0, 0.5, -0.5, 1.5, 2.5, -3.5, 7, 0x1p52 - 0.5, 1e300, Double.MIN_VALUE,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static class Cell {
        int count = 5;
        long wide = 1L << 40;
        double weight = 0.25;
        byte low = -3;
        short middle = -300;
    }

    static long fields(Cell a, Cell b, Cell c, Cell d, int x, long y) {
        x *= 3;
        x -= a.count;
        y ^= 0x123456789aL;
        y += b.wide;
        double z = (x + 0.5) / c.weight;
        return (d.low & 0xff) + (d.middle & 0xffff) + (long) z + (a.count < x ? y : -y) + ((y & 0x30) == 0 ? 1 : 9)
                + ((y & -0x100) != 0 ? y & 0xffffffffL : y & 0xff) + (x << y) + (y >> x) + (y >>> x);
    }

    /** Constants in an index join the address, also where the rest of the index is negative. */
    static long bits(long[] table, byte[] bytes, int i, long x) {
        long sum = table[i + 5] + table[i + 7] + table[(i & 7) + 2] + table[(int) (x >>> 40) & 0xff];
        int high = (int) (x >>> 32), j = i + 9;
        bytes[j - 3] = (byte) high;
        bytes[j] += bytes[j + 1] = (byte) (char) x;
        return sum + (~x & sum) + (high & ~i) + (high & 0xffffffffL) + (long) (high >>> 1) + bytes[j - 1] + (high < 0 ? 1 : 0);
    }

    /** The inner choices end where the outer ones do. */
    static int nested(int a, int b, int c) {
        int first = a == b ? c + 1 : Math.max(a, b), second = a < 2 ? b < 2 ? a : b : c < 2 ? 7 : c;
        return first * 31 + second + (a > b && b > c ? 1 : 0);
    }

    static long choices(double a, double b) {
        float x = (float) a, y = (float) b;
        double[] results = {a < b ? a : b, a > b ? a : b, a <= b ? a : b, a >= b ? a : b, a == b ? a : -b,
            !(a < b) ? a + b : 0.25, x < y ? y : x, x != y ? x - 1 : y, a != a ? 1 : 2, Math.rint(a), Math.pow(a, 2),
            Math.fma(a, b, 0.1), Math.fma(0.1, a, a + b), Math.fma(x, y, x), a % b, x % y};
        return java.util.Arrays.hashCode(results);
    }

    /** The other values stay in registers around what compares the strings, whichever way that goes. */
    static long strings(String a, String b, Cell cell, long x, double y) {
        long result = a.equals(b) ? x : -x;
        result = result * 31 + a.compareTo(b) + cell.count;
        return result * 31 + (a + b).length() + a.length() + (long) (y * x) + cell.wide;
    }

    public static void main(String[] arguments) {
        Random random = new Random(7);
        Cell cell = new Cell();
        long sum = 0;
        for (int i = 0; i < 20_000; i++)
            sum = sum * 31 + fields(cell, cell, cell, cell, random.nextInt(9), random.nextLong() >> i);
        Show.value("fields", sum);
        long[] table = random.longs(256).toArray();
        byte[] bytes = new byte[40];
        for (int i = 0; i < 20_000; i++)
            sum = sum * 31 + bits(table, bytes, random.nextInt(30) - 5, random.nextLong());
        Show.value("bits", sum);
        for (int i = 0; i < 20_000; i++)
            sum = sum * 31 + nested(random.nextInt(4), random.nextInt(4), random.nextInt(4));
        Show.value("nested", sum);
        for (int i = 0; i < 4; i++) {
            Cell[] cells = {cell, cell, cell, cell};
            cells[i] = null;
            Show.result("null " + i, () -> fields(cells[0], cells[1], cells[2], cells[3], 1, 2));
        }
        for (int i = 0; i < 20_000; i++)
            sum = sum * 31 + choices(EDGES[random.nextInt(EDGES.length)], EDGES[random.nextInt(EDGES.length)]);
        Show.value("choices", sum);
        for (int i = 0; i < 20_000; i++) {
            int length = i % 1000 == 0 ? 5000 : random.nextInt(i % 4 == 0 ? 150 : 14);
            StringBuilder other = new StringBuilder("\u00e9".repeat(length + (i % 5 == 0 ? random.nextInt(3) : 0)));
            if (length > 0 && random.nextBoolean())
                other.setCharAt(random.nextInt(length), (char) random.nextInt(256));
            sum = sum * 31 + strings("\u00e9".repeat(length), other.toString(), cell, i, 0.5);
            sum = sum * 31 + strings(other.toString(), "\u00e9".repeat(length), cell, i, 1.5);
        }
        Show.value("strings", sum);
    }
}
