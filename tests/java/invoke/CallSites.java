import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.*;

/** The lambdas, concatenations and record methods that javac emits, which the JVM links without the JDK. */
public class CallSites extends ArrayList<String> {
    private static final long serialVersionUID = 1;

    interface General<T> {
        Object take(T value);
    }

    interface Special {
        String take(String value);
    }

    interface Both extends General<String>, Special {}

    interface Wide {
        double mix(byte b, long l, Object o, float f, char c);

        private String secret() {
            return "secret";
        }

        default Supplier<String> reveal() {
            return this::secret;
        }
    }

    static final class Noisy {
        final String name;

        Noisy(String name) {
            this.name = name;
        }

        @Override
        public String toString() {
            System.out.println("toString of " + name);
            return name.isEmpty() ? null : name;
        }

        @Override
        public boolean equals(Object other) {
            System.out.println("equals of " + name);
            return true;
        }

        @Override
        public int hashCode() {
            System.out.println("hashCode of " + name);
            return name.length();
        }
    }

    record Empty() {}

    record All(boolean z, byte b, char c, short s, int i, long l, float f, double d, String text) {}

    record Pair<T>(T first, T zweiteGröße) {}

    private static double mix(int b, double l, Object o, Float f, long c) {
        return b + l + o.hashCode() + f + c;
    }

    private static <T> T same(T value) {
        return value;
    }

    private static void describe(String label, Object lambda) {
        Class<?> type = lambda.getClass();
        String members = Show.sorted(type.getDeclaredFields()) + Show.sorted(type.getDeclaredMethods())
                + Show.sorted(type.getDeclaredConstructors());
        Show.value(label, List.of(type.getName().replaceAll("\\d+/0x\\p{XDigit}+", ""), type.isHidden(), type.getModifiers(),
                type.getNestHost(), type.getProtectionDomain() == CallSites.class.getProtectionDomain(),
                Arrays.asList(type.getInterfaces()), members.replace(type.getName(), "")));
    }

    private static Object copy(Object lambda) throws IOException, ReflectiveOperationException {
        Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        System.out.println((SerializedLambda) replace.invoke(lambda));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(lambda);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    private static Runnable constant() {
        return () -> {};
    }

    private void shapes(long number, String text) throws Exception {
        describe("constant", constant());
        Show.value("one instance", constant() == constant());
        describe("capturing", (Supplier<String>) () -> text + number + size());
        Both both = value -> value + text;
        describe("bridged", both);
        Show.value("bridges", ((General<String>) both).take("a") + ((Special) both).take("b"));
        Supplier<String> marked = (Supplier<String> & RandomAccess & Serializable) () -> text + number + size();
        describe("marked", marked);
        Show.value("serialized", ((Supplier<?>) copy(marked)).get());
        Show.value("serialized constructor", ((Supplier<?>) copy((Supplier<?> & Serializable) ArrayList::new)).get());
        Show.value("serialized inherited", ((IntSupplier) copy((IntSupplier & Serializable) this::size)).getAsInt());
        BiConsumer<Integer, Integer> inherited = this::removeRange;
        Show.effect("protected", () -> inherited.accept(0, 0));
        Show.value("caller", ((Supplier<MethodHandles.Lookup>) MethodHandles::lookup).get().lookupClass().getNestHost());
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static void conversions() {
        Wide wide = CallSites::mix;
        Show.coldAndHot("widening and boxing", Show.HOT, () -> wide.mix((byte) -1, 1L << 40, 7, 0.5f, '\uffff'));
        Show.value("private in an interface", wide.reveal().get());
        Function<Character, Double> root = Math::sqrt;
        Show.value("unboxing", root.apply('d'));
        Show.failure("unboxing null", () -> root.apply(null));
        Show.failure("wrong argument", () -> ((Function) root).apply("text"));
        Show.value("erased number", ((ToLongFunction<Integer>) CallSites::same).applyAsLong(-3));
        Show.value("erased boolean", ((Predicate<Boolean>) CallSites::same).test(true));
        Supplier<String> polluted = (Supplier) () -> 1;
        Show.failure("wrong result", () -> ((Special) ((Function<String, String>) (Function) ignored -> 1)::apply).take(""));
        Show.value("unchecked result", ((Supplier<Object>) polluted::get).get());
        Show.effect("dropped result", () -> ((LongConsumer) Math::abs).accept(1));
        Show.value("receiver", ((ToIntFunction<ArrayList<String>>) List::size).applyAsInt(new ArrayList<>()));
        Show.failure("null receiver", () -> ((Function<String, Object>) String::length).apply(null));
        Show.value("constructor", ((IntFunction<StringBuilder>) StringBuilder::new).apply(5).capacity());
        Show.value("static in an interface", ((Function<String, List<String>>) List::of).apply("x"));
        Show.value("array", ((UnaryOperator<int[]>) int[]::clone).apply(new int[] {1}));
        Show.value("frames", ((Supplier<Object>) () -> new Throwable().getStackTrace()[1].getMethodName()).get());
    }

    private static void concatenations(boolean z, byte b, char c, short s, int i, long l, float f, double d, Object o) {
        Show.coldAndHot("all", Show.HOT, () -> "<" + z + b + c + "," + s + i + l + f + ";" + d + o + ">");
        Show.value("alone", List.of("" + z, "" + b, "" + c, "" + s, "" + i, "" + l, "" + f, "" + d, "" + o));
        Show.value("pairs", List.of("a" + o, o + "a", "" + o + o, "a" + i, l + "a", "" + d + f));
        for (String text : List.of("é" + i + "ÿ", "Ā" + i, i + "€", "\0" + c + "😀" + o, "\1" + i + "\2x\1" + o + "\2"))
            Show.value("wide", text.chars().toArray());
    }

    private static void records() {
        All all = new All(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, Float.NaN, -0.0, null);
        Show.coldAndHot("all", Show.HOT, () -> all + " " + all.hashCode());
        for (Object other : new Object[] {all, null, "", new All(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, Float.NaN, -0.0, null),
                new All(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, Float.NaN, 0.0, null),
                new All(true, (byte) -1, 'c', (short) -2, 3, 1L << 41, Float.NaN, -0.0, null),
                new All(false, (byte) -1, 'c', (short) -2, 3, 1L << 40, Float.NaN, -0.0, null),
                new All(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, Float.NaN, -0.0, "")})
            Show.value("equals", all.equals(other));
        Show.value("empty", List.of(new Empty(), new Empty().hashCode(), new Empty().equals(new Empty())));
        Pair<Noisy> pair = new Pair<>(new Noisy("one"), new Noisy(""));
        Show.value("order", List.of(pair.toString().chars().sum(), pair.hashCode(), pair.equals(new Pair<>(1, 2))));
    }

    public static void main(String[] arguments) throws Exception {
        new CallSites().shapes(1L << 40, "text");
        conversions();
        concatenations(true, Byte.MIN_VALUE, 'x', Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, 1e10f, -0.0, null);
        concatenations(false, (byte) 1, '~', (short) 0, 10, 99, Float.NaN, 0.1, List.of());
        Show.value("wide char", ("a" + (char) (arguments.length + 0x100) + 1).chars().toArray());
        Show.value("order", "" + new Noisy("one") + 1 + new Noisy("") + new Noisy("three"));
        String text = "text";
        Show.value("new string", List.of(text + "" == text, text + "".repeat(1) == text));
        records();
    }
}
