/** Every int and long operation on every pair of edge values, with variable and constant operands. */
public class IntegerArithmetic {
    static final int[] INTS = {0, 1, -1, 2, -7, 31, 32, 33, 255, -32768, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONGS = {0, 1, -1, 7, 63, 64, 1L << 31, -(1L << 31), 0xffffffffL, 1L << 32,
                                 0x123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE};

    static int[] ints(int a, int b) {
        int counter = a;
        counter += 127;
        counter -= 30000;
        return new int[] {
            a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a & b, a | b, a ^ b, a << b, a >> b, a >>> b,
            -a, ~a, (byte) a, (char) a, (short) a, counter, a + 1, 1 - a, a - Integer.MIN_VALUE, a * -1, a * 65537,
            a / 1, a / -1, a / 2, a / 7, a / -8, a / Integer.MIN_VALUE, a % 1, a % -1, a % 8, a % -7, a % 1000003,
            a << 0, a << 33, a >> -1, a >>> 32, a >>> 1, 1 << a, -1 >>> a, a & 0xff, a | 0x80000000,
            a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0,
            a < 0 ? 1 : 0, a <= 0 ? 1 : 0, 0 < a ? 1 : 0, 32 >= a ? 1 : 0, a == -1 ? 1 : 0, a > -32768 ? 1 : 0,
            Math.min(a, b), Math.max(a, b), Math.abs(a), Integer.bitCount(a), Integer.numberOfLeadingZeros(a),
            Integer.numberOfTrailingZeros(a), Integer.reverseBytes(a), Integer.rotateLeft(a, b)};
    }

    static long[] longs(long a, long b) {
        int narrow = (int) b;
        return new long[] {
            a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a & b, a | b, a ^ b, a << b, a >> b, a >>> b,
            -a, ~a, (int) a, a + narrow, narrow & 0xffffffffL, (long) narrow * narrow, a + 1, a - (1L << 31),
            a * 6364136223846793005L, a / -1, a / 2, a / 10, a / Long.MIN_VALUE, a % -1, a % 16, a % 1000000007,
            a << 64, a << 65, a >> 63, a >>> 32, 1L << narrow, a & -2, a & 0x80000000L, a | 1L << 63,
            a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0,
            a < 0 ? 1 : 0, a == 1L << 32 ? 1 : 0, 0xffffffffL > a ? 1 : 0, Long.compare(a, b),
            Math.min(a, b), Math.max(a, b), Math.abs(a), Math.multiplyHigh(a, b), Long.bitCount(a),
            Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.reverseBytes(a)};
    }

    /** One digest for each operation, so that a difference points at it. */
    static long[] intDigests() {
        long[] digests = new long[ints(0, 0).length];
        for (int a : INTS)
            for (int b : INTS) {
                int i = 0;
                for (int result : ints(a, b))
                    digests[i] = digests[i++] * 31 + result;
            }
        return digests;
    }

    static long[] longDigests() {
        long[] digests = new long[longs(0, 0).length];
        for (long a : LONGS)
            for (long b : LONGS) {
                int i = 0;
                for (long result : longs(a, b))
                    digests[i] = digests[i++] * 31 + (result ^ result >>> 29);
            }
        return digests;
    }

    public static void main(String[] arguments) {
        int rounds = Show.HOT / (INTS.length * INTS.length) + 1;
        Show.coldAndHot("int", rounds, IntegerArithmetic::intDigests);
        Show.coldAndHot("long", rounds, IntegerArithmetic::longDigests);
        Show.result("int division", () -> INTS[1] / INTS[0]);
        Show.result("int remainder", () -> INTS[1] % INTS[0]);
        Show.result("long division", () -> LONGS[1] / LONGS[0]);
        Show.result("long remainder", () -> LONGS[1] % LONGS[0]);
        Show.result("exact", () -> Math.addExact(Integer.MAX_VALUE, INTS[1]));
    }
}
