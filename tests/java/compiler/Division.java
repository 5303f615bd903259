// options: -Xbatch

/** Division by a constant becomes multiplication, and counting bits becomes an instruction. */
public class Division {
    static long ofInt(int n) {
        long quotients = n / 2 + 3L * (n / 3) + 5L * (n / 7) + 7L * (n / 1024) + 11L * (n / Integer.MAX_VALUE) + n / -5 + n / Integer.MIN_VALUE;
        long remainders = n % 2 + 3L * (n % 10) + 5L * (n % 641) + 7L * (n % 65536) + 11L * ((n >>> 1) % 8) + n % -3 + n % 1;
        return quotients * 31 + remainders + Integer.bitCount(n) * 1000 + Integer.numberOfLeadingZeros(n) * 37
                + Integer.numberOfTrailingZeros(n) + Integer.reverseBytes(n) + Math.max(n, 5) - Math.abs(n);
    }

    static long ofLong(long n) {
        return n / 2 + 3 * (n / 3) + 5 * (n / 1_000_000_007L) + 7 * (n / Long.MAX_VALUE) + 11 * (n % 10) + 13 * (n % (1L << 40)) + n / -9
                + Long.bitCount(n) * 1000 + Long.numberOfLeadingZeros(n) * 37 + Long.numberOfTrailingZeros(n) + Long.reverseBytes(n)
                + Math.multiplyHigh(n, n + 77) + Double.doubleToLongBits(Math.floor(n / 8.0)) + Double.doubleToLongBits(Math.ceil(n / 8.0));
    }

    static long divisibility(long n) {
        int low = (int) n;
        return (n % 2 == 0 ? 1 : 0) + (n % 8 != 0 ? 2 : 0) + (n % (1L << 40) == 0 ? 4 : 0) + (low % 2 == 0 ? 8 : 0) + (low % 2 == 1 ? 16 : 0)
                + (low % (1 << 30) == 0 ? 32 : 0) + Float.floatToIntBits(low / 16f) + Double.doubleToLongBits(Double.longBitsToDouble(n >>> 2) / 1024);
    }

    public static void main(String[] arguments) {
        long hash = 0;
        for (int round = 0; round < 20; round++)
            for (int bit = 0; bit < 64; bit++)
                for (int near = -4; near <= 4; near++) {
                    long n = (round % 2 == 0 ? 1L << bit : -1L << bit) * (round / 2 + 1) + near;
                    hash = hash * 31 + ofInt((int) n) + ofLong(n) + divisibility(n);
                }
        System.out.println(hash);
    }
}
