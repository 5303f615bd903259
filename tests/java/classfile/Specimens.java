import java.io.Serializable;
import java.util.AbstractList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** What ClassFileFuzzing damages. They have no loops, so that most of their mutants can be run. */
public final class Specimens {
    private Specimens() {}

    /** Needs nothing newer than Java 5. */
    public static class Plain extends AbstractList<Object> implements Serializable {
        private static final long serialVersionUID = 1L << 40;
        static final String NAME = "pl\u00e4in\u20ac";
        static double total;
        protected volatile int count;

        public Plain(int count) {
            this.count = count > 2 ? count : -count;
        }

        @Override
        public int size() {
            return count + modCount;
        }

        @Override
        public Object get(int index) {
            long[] longs = {index, 7L << index};
            byte[][] bytes = new byte[2][3];
            char[] chars = {'a'};
            Object[] objects = new CharSequence[] {NAME, null};
            longs[1] += bytes[1][2] = (byte) (chars[0]++ ^ index);
            switch (index) {
                case 0: return objects[0];
                case 1: return (float) longs[1] / 3f;
                case 2: return objects.clone().length;
                default: return new StringBuilder(index > 3 ? "big" : NAME).append(longs[1] % 5).toString();
            }
        }

        static double mix(long first, double second, List<? extends Number> rest) throws IllegalStateException {
            Number number = rest == null ? (Number) Integer.valueOf(4) : (Number) Long.valueOf(first);
            try {
                int divisor = (int) first - 3;
                total = second * (number.intValue() / divisor);
            } catch (ArithmeticException | ClassCastException e) {
                total -= e instanceof ArithmeticException ? 1.5 : 2;
            }
            first >>>= 1;
            switch ((int) first) {
                case -100: throw new IllegalStateException();
                case 1000: return 0;
                default: return second < first ? total : -second;
            }
        }

        @Deprecated
        public static String run() {
            Plain plain = new Plain(3);
            List<Object> list = plain;
            long wide = plain.count++ + serialVersionUID;
            return new StringBuilder().append(list.get(1)).append(list.get(2)).append(plain.get(4)).append(wide)
                    .append(mix(3, 0.5, null)).append(mix(9, 2, null)).append(list.size()).toString();
        }
    }

    public interface Shape {
        default int corners() {
            return 4;
        }
    }

    public sealed interface Sealed permits Permitted {
        int LIMIT = 3;

        static String run() {
            return "sealed";
        }
    }

    record Permitted() implements Sealed {}

    public record Modern(long side, List<String> names) implements Shape {
        @Override
        public int corners() {
            return Shape.super.corners() + 1;
        }

        public static String run() {
            Modern shape = new Modern(3, List.of("a"));
            LongUnaryOperator scale = factor -> factor * shape.side;
            return shape.corners() + " " + scale.applyAsLong(5) + Modern.class.getName();
        }
    }
}
