import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/** Long arithmetic in java.math: a factorial, a modular power and compound interest. */
public class BigNumbers extends Benchmark {
    @Override
    long round() {
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 1500; i++) {
            factorial = factorial.multiply(BigInteger.valueOf(i));
        }
        BigInteger modulus = BigInteger.ONE.shiftLeft(1279).subtract(BigInteger.ONE);
        BigInteger power = BigInteger.valueOf(65_537).modPow(factorial.mod(modulus).shiftRight(700), modulus);
        BigDecimal debt = new BigDecimal("250000.00");
        BigDecimal rate = new BigDecimal("0.035").divide(BigDecimal.valueOf(365), MathContext.DECIMAL128);
        for (int day = 0; day < 6000; day++) {
            debt = debt.add(debt.multiply(rate)).subtract(BigDecimal.TEN).setScale(2, RoundingMode.HALF_EVEN);
        }
        return (long) factorial.toString().hashCode() + power.longValue() + debt.unscaledValue().longValue();
    }

    public static void main(String[] arguments) {
        new BigNumbers().measure(arguments, 4564843173956591023L);
    }
}
