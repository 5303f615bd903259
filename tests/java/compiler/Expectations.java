// options: -Xbatch -XX:-OmitStackTraceInFastThrow
// collectors
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;

/** Compiled code takes classes, targets and rounds to stay as they were. Then they change. */
public class Expectations {
    static final int HOT = 6000;
    static final Object[] THINGS = {"text", null, 7, new int[0], new ArrayList<>(), new String[0][], new Runnable[0]};
    static final Class<?>[] TYPES = {Object.class, int.class, void.class, List.class, Number.class, Object[].class,
                                     int[].class, Comparable[][].class, ArrayList.class, Runnable[].class};
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle GUARDED = POINT.guardWithTest(SITE.dynamicInvoker(), MethodHandles.constant(int.class, -1));

    /** The first half of the rounds all get zero. */
    static void repeat(String name, IntToLongFunction round) {
        long digest = 0;
        for (int i = 0; i < 2 * HOT; i++) {
            long result;
            try {
                result = round.applyAsLong(Math.max(i - HOT, 0));
            } catch (RuntimeException thrown) {
                result = thrown.getClass().getName().hashCode();
            }
            digest = digest * 31 + result;
        }
        System.out.println(name + " " + digest);
    }

    static Object thing(int i) {
        return THINGS[i % THINGS.length];
    }

    static long bits(boolean... answers) {
        long bits = 0;
        for (boolean answer : answers)
            bits = bits * 2 + (answer ? 1 : 0);
        return bits;
    }

    static long ask(int i) {
        Class<?> type = TYPES[i % TYPES.length], other = i % 97 == 96 ? null : TYPES[i / 10 % TYPES.length];
        return bits(type.isArray(), type.isPrimitive(), type.isInterface(), type.isInstance(thing(i)), type.isAssignableFrom(other),
                    new Object().getClass().isAssignableFrom(type), thing(i).getClass().isArray(), int.class.isPrimitive(),
                    List.class.isAssignableFrom(ArrayList.class), List.class.getSuperclass() == null);
    }

    static long store(int i) {
        Object[] array = i % 3 == 0 ? new Object[1] : i % 3 == 1 ? new String[1] : new Comparable<?>[1];
        array[0] = thing(i);
        return bits(array[0] == THINGS[0]);
    }

    static long throughSite(int i) {
        if (i % 500 == 1)
            SITE.setTarget(MethodHandles.insertArguments(MethodHandles.identity(int.class), 0, i).asType(MethodType.methodType(int.class)));
        if (i == HOT - 1000)
            SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
        try {
            return (int) GUARDED.invokeExact();
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    static long rounds(int i) {
        int[] values = new int[3 + i % 7 - i % 4];
        for (int k = 0; k < values.length; k++)
            values[k] = k * i;
        return Objects.hash(i, "two", 3L) + values[values.length - 1];
    }

    /** An index may run off either end, after earlier stores that must still be seen. */
    static long neighbours(int i) {
        int[] values = new int[6 - i % 5];
        int at = 1 - i % 3;
        try {
            values[1] = values[0] + 1;
            values[at + 1] = 2;
            values[at] = 3;
            values[at + 3] = 4;
            values[at + 2] = values[3] + 5;
        } catch (ArrayIndexOutOfBoundsException thrown) {
            values[0] += thrown.getMessage().hashCode();
        }
        return java.util.Arrays.hashCode(values);
    }

    public static void main(String[] arguments) {
        repeat("cast", i -> bits((Comparable<?>) thing(i) == null));
        repeat("instanceof", i -> bits(thing(i) instanceof Comparable, thing(i) instanceof Object[]));
        repeat("store", Expectations::store);
        repeat("questions", Expectations::ask);
        repeat("identity", i -> bits(System.identityHashCode(thing(i)) == 0));
        WeakReference<Object> reference = new WeakReference<>(THINGS[0]);
        repeat("referent", i -> bits(reference.refersTo(thing(i))));
        repeat("call site", Expectations::throughSite);
        repeat("rounds", Expectations::rounds);
        repeat("neighbours", Expectations::neighbours);
        Map<Integer, Integer> map = new HashMap<>();
        Map<Integer, Integer> sameKeys = new java.util.IdentityHashMap<>();
        repeat("boxed keys", i -> map.merge(i % 300 - 150, 1, Integer::sum) + sameKeys.merge(i % 300 - 150, 1, Integer::sum));
    }
}
