/** Float and double arithmetic, comparisons and conversions on edge values. */
public class FloatingPoint {
    static final double[] VALUES = {0.0, -0.0, 1, -1.5, 0.1, 2.5, 16777217, 2147483647.5, -2147483649.0, 9.3e18, -9.3e18,
                                    Float.MIN_VALUE, Double.MIN_VALUE, Double.MAX_VALUE, Double.POSITIVE_INFINITY,
                                    Double.NEGATIVE_INFINITY, Double.NaN};

    static double[] doubles(double a, double b) {
        return new double[] {
            a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0.0, 0.0 - a, a * 2, 1 / a, a / 3, (float) a, (int) a,
            (long) a, (byte) a, (char) a, (long) a >>> 32, (float) (long) a, (float) (int) a,
            a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0,
            !(a < b) ? 1 : 0, !(a <= b) ? 1 : 0, !(a > b) ? 1 : 0, !(a >= b) ? 1 : 0, a > 0 ? 1 : 0, 1 > a ? 1 : 0,
            Math.min(a, b), Math.max(a, b), Math.abs(a), Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a),
            Math.round(a), Math.signum(a), Double.compare(a, b), Double.hashCode(a)};
    }

    static double[] floats(float a, float b) {
        return new double[] {
            a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0f, a * 2f, 1f / a, (int) a, (long) a, (short) a,
            a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0,
            !(a < b) ? 1 : 0, !(a <= b) ? 1 : 0, !(a > b) ? 1 : 0, !(a >= b) ? 1 : 0,
            Math.min(a, b), Math.max(a, b), Math.abs(a), Math.round(a), Float.compare(a, b), Float.hashCode(a)};
    }

    static long[] digests(boolean isFloat) {
        long[] digests = null;
        for (double a : VALUES)
            for (double b : VALUES) {
                double[] results = isFloat ? floats((float) a, (float) b) : doubles(a, b);
                if (digests == null)
                    digests = new long[results.length];
                for (int i = 0; i < results.length; i++)
                    digests[i] = Long.rotateLeft(digests[i], 7) * 31 + Double.doubleToLongBits(results[i]);
            }
        return digests;
    }

    public static void main(String[] arguments) {
        int rounds = Show.HOT / (VALUES.length * VALUES.length) + 1;
        Show.coldAndHot("double", rounds, () -> digests(false));
        Show.coldAndHot("float", rounds, () -> digests(true));
        for (double x : VALUES)
            Show.value("strict " + x, new double[] {StrictMath.sin(x), StrictMath.log(x), StrictMath.pow(x, 0.3),
                                                    StrictMath.atan2(x, -1), Math.fma(x, x, -1), Math.pow(x, 2),
                                                    Math.pow(x, 0.5)});
        Show.value("payload", Long.toHexString(Double.doubleToRawLongBits(Double.longBitsToDouble(0x7ff8000000000abcL))));
        Show.value("payload", Integer.toHexString(Float.floatToRawIntBits(Float.intBitsToFloat(0xffc00abc))));
    }
}
