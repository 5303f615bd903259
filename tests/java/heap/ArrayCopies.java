// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
// collectors
import java.lang.reflect.Array;
import java.util.Arrays;

public class ArrayCopies {
    private static Object element(Class<?> type, int i) {
        return type == char.class ? (Object) (char) i : type == Object.class ? (Object) i : (Object) (byte) (i * 7);
    }

    /** Every short length, with overlap in both directions. */
    private static void overlapping(Class<?> type) {
        Object original = Array.newInstance(type, 90);
        for (int i = 0; i < 90; i++)
            Array.set(original, i, element(type, i));
        long hash = 0;
        for (int length = 0; length <= 70; length++) {
            for (int to : new int[] {0, 9, 10, 11, 20}) {
                Object array = Array.newInstance(type, 90);
                System.arraycopy(original, 0, array, 0, 90);
                System.arraycopy(array, 10, array, to, length);
                hash = hash * 31 + Arrays.deepHashCode(new Object[] {array});
            }
        }
        Show.value(type.getName(), hash);
    }

    private static void longCopies() {
        int[] numbers = new int[70_000];
        Arrays.setAll(numbers, i -> i);
        System.arraycopy(numbers, 0, numbers, 3, 69_000);
        System.arraycopy(numbers, 20_000, numbers, 1, 50_000);
        Show.value("long", Arrays.hashCode(numbers.clone()));

        Object[] old = new Object[40_000];
        System.gc();
        System.arraycopy(new Object[] {new int[] {1}, new int[] {2}}, 0, old, 16_383, 2);
        Garbage.make(10);
        Show.value("young into old", Arrays.copyOfRange(old.clone(), 16_382, 16_386));
    }

    private static void copy(Object from, int fromIndex, Object to, int toIndex, int length) {
        Show.effect("copy", () -> System.arraycopy(from, fromIndex, to, toIndex, length));
    }

    private static void failures() {
        Show.failure("null", () -> System.arraycopy(null, 0, new int[1], 0, 0));
        Show.failure("null", () -> System.arraycopy("text", 0, null, 0, 0));
        copy("text", 0, new int[1], 0, 0);
        copy(new int[1], 0, "text", 0, 0);
        copy(new int[1], 0, new long[1], 0, 0);
        copy(new int[1], 0, new Object[1], -1, 0);
        copy(new String[1], 0, new boolean[1], 0, 0);
        for (Object array : new Object[] {new char[5], new String[5]}) {
            copy(array, -1, array, 0, 1);
            copy(array, 0, array, -2, 1);
            copy(array, 0, array, 0, -3);
            copy(array, 3, array, 0, 3);
            copy(array, 0, array, 6, 0);
            copy(array, 5, array, 5, 0);
            copy(array, Integer.MAX_VALUE, array, 0, Integer.MAX_VALUE);
        }
        String[] strings = new String[4];
        copy(new Object[] {"a", null, 1, "d"}, 0, strings, 0, 4);
        Show.value("copied up to the failure", strings);
        copy(new Integer[] {1}, 0, strings, 0, 1);
        copy(new Integer[1], 0, strings, 0, 1);
        copy(new int[1][1], 0, new long[1][], 0, 1);
    }

    public static void main(String[] arguments) {
        for (Class<?> type : new Class<?>[] {byte.class, char.class, int.class, long.class, Object.class})
            overlapping(type);
        longCopies();
        failures();
    }
}
