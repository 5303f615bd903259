import java.math.BigInteger;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Math, Integer, Long and BigInteger. */
public class NumberIntrinsics {
    static final double[] SPECIAL = {0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, 0x1p52 - 0.5, -0x1p63, Double.MIN_VALUE,
            Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};
    static final Random random = new Random(3);
    static final Checksum sums = new Checksum();

    /** Both may be one unit from the truth. Zeroes, infinities and NaNs must agree exactly. */
    static boolean isClose(double value, double strict) {
        return Double.compare(value, strict) == 0 || strict != 0 && Double.isFinite(strict)
                && Math.abs(value - strict) <= 2 * Math.ulp(strict);
    }

    static void function(String name, DoubleUnaryOperator quick, DoubleUnaryOperator strict) {
        boolean agrees = true;
        for (int i = 0; i < 300; i++) {
            double x = i < SPECIAL.length ? SPECIAL[i] : Math.scalb(random.nextDouble() - 0.3, random.nextInt(40) - 15);
            agrees &= isClose(quick.applyAsDouble(x), strict.applyAsDouble(x));
        }
        Show.value(name, agrees);
    }

    static void floatingPoint() {
        function("sin", Math::sin, StrictMath::sin);
        function("cos", Math::cos, StrictMath::cos);
        function("tan", Math::tan, StrictMath::tan);
        function("exp", Math::exp, StrictMath::exp);
        function("log", Math::log, StrictMath::log);
        function("log10", Math::log10, StrictMath::log10);
        for (double y : SPECIAL) {
            function("pow " + y, x -> Math.pow(x, y), x -> StrictMath.pow(x, y));
            double x = random.nextGaussian() * 10;
            sums.add("rounding", () -> new double[] {Math.floor(y), Math.ceil(y), Math.floor(x), Math.ceil(x)});
            sums.add("fma", () -> new double[] {Math.fma(x, x, -x * x), Math.fma(y, x, y), Math.fma((float) x, 3f, (float) y)});
        }
        double[] exponents = new double[23];
        for (int n = 0; n < exponents.length; n++)
            exponents[n] = Math.log10(Double.parseDouble("1e" + n));
        Show.value("log10 of powers", exponents);
        Show.value("exact", new double[] {Math.log10(1e15), Math.pow(10, 15), Math.pow(-3, 33), Math.exp(0)});
    }

    static void integers(long value) {
        int low = (int) value;
        sums.add("bits", () -> new long[] {Long.numberOfLeadingZeros(value), Long.numberOfTrailingZeros(value),
                Long.bitCount(value), Long.reverseBytes(value), Integer.numberOfLeadingZeros(low),
                Integer.numberOfTrailingZeros(low), Integer.bitCount(low), Integer.reverseBytes(low),
                Math.multiplyHigh(value, ~value)});
        sums.add("digits", () -> Long.toString(value) + new StringBuilder().append(low).append(value) + low);
    }

    /** Runs of ones and zeroes make carries travel. */
    static BigInteger big(int bits) {
        BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return switch (random.nextInt(4)) {
            case 0 -> ones;
            case 1 -> ones.shiftLeft(random.nextInt(70)).add(BigInteger.ONE);
            default -> new BigInteger(bits, random).setBit(0);
        };
    }

    static void bigIntegers(int bits) {
        BigInteger a = big(bits), b = big(1 + random.nextInt(bits)), modulus = big(Math.min(bits, 2100));
        int shift = random.nextInt(100);
        sums.add("add", () -> new Object[] {a.add(b), b.add(a), a.subtract(b), b.subtract(a), a.add(a)});
        sums.add("multiply", () -> new Object[] {a.multiply(b), a.pow(2), b.negate().multiply(a),
                a.multiply(BigInteger.valueOf(shift - 50)), big(32).multiply(b)});
        sums.add("divide", () -> a.multiply(a).add(modulus).divideAndRemainder(b));
        sums.add("shift", () -> new Object[] {a.shiftLeft(shift), a.shiftRight(shift), a.negate().shiftRight(shift)});
        sums.add("modPow", () -> a.modPow(BigInteger.valueOf(65537 + shift), modulus));
    }

    public static void main(String[] arguments) {
        floatingPoint();
        for (int shift = 0; shift < 64; shift++)
            for (long value : new long[] {1L << shift, -1L << shift, random.nextLong() >> shift})
                integers(value);
        for (long power = 1, digits = 1; digits <= 19; power *= 10, digits++)
            for (long value : new long[] {power, power - 1, -power})
                integers(value);
        for (int i = 0; i < 150; i++)
            bigIntegers(i % 2 == 0 ? 32 * (1 + i / 8) : 2 + random.nextInt(700));
        bigIntegers(2500);
        bigIntegers(20_000);
        sums.show();
    }
}
