import java.io.Serializable;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What javac compiles to invokedynamic: lambdas, string concatenation and the methods of records. */
public class Dynamic {
    record Point(int x, double y, String name) {}

    interface Marker {}

    private final int offset = 5;

    Supplier<Integer> capturing(long a, double b) {
        return () -> (int) (a + b) + offset;
    }

    static String concatenate(byte b, char c, long l, float f, Object o) {
        return "<" + b + c + '\u0001' + l + "\u20ac" + f + o + true + null + ">";
    }

    public static void main(String[] arguments) {
        Show.coldAndHot("capture", Show.HOT, () -> new Dynamic().capturing(1L << 20, 2.5).get());
        Show.coldAndHot("concatenate", Show.HOT, () -> concatenate((byte) -1, 'c', Long.MIN_VALUE, 1.5f, null).hashCode());
        BiFunction<String, Integer, Character> unbound = String::charAt;
        Function<String, StringBuilder> constructor = StringBuilder::new;
        IntFunction<int[]> arrayConstructor = int[]::new;
        LongSupplier widening = "four"::length;
        Show.value("references", List.of(unbound.apply("abc", 1), constructor.apply("new"),
                                         arrayConstructor.apply(2).length, widening.getAsLong()));
        Object marked = (Runnable & Marker & Serializable) () -> {};
        Show.value("markers", marked instanceof Marker && marked instanceof Serializable && marked.getClass().isHidden());
        Point point = new Point(1, Double.NaN, "p");
        Show.value("record", point);
        Show.coldAndHot("equality", Show.HOT, () -> point.equals(new Point(1, Double.NaN, "p")) + " " + point.hashCode());
        Show.value("stream", IntStream.range(0, 200).parallel().boxed()
                                 .collect(Collectors.groupingBy(n -> n % 3, Collectors.summingInt(n -> n))));
    }
}
