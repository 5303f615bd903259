import java.lang.reflect.Array;

/** java.lang.reflect.Array, with every conversion and every error. */
public class ReflectedArrays {
    public static void main(String[] arguments) {
        Object[] values = {true, (byte) -1, 'c', (short) -300, 1 << 20, 1L << 40, 0.5f, 0.25, "text", null};
        Class<?>[] types = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
                            double.class, String.class};
        for (Class<?> type : types) {
            Object array = Array.newInstance(type, 2);
            for (Object value : values)
                Show.result(type + " from " + value, () -> {
                    Array.set(array, 1, value);
                    return Array.get(array, 1);
                });
            Show.effect("setShort", () -> Array.setShort(array, 0, (short) -2));
            Show.effect("setDouble", () -> Array.setDouble(array, 0, 1e100));
            Show.result("getLong", () -> Array.getLong(array, 0));
            Show.result("getBoolean", () -> Array.getBoolean(array, 1));
            Show.result("outside", () -> Array.get(array, Array.getLength(array)));
        }
        Show.result("no array", () -> Array.getLength("text"));
        Show.failure("null", () -> Array.get(null, 0));
        Show.result("negative", () -> Array.newInstance(int.class, -1));
        Show.failure("void", () -> Array.newInstance(void.class, 1));
        Show.result("several", () -> Array.newInstance(long[].class, 2, 1));
        Show.result("none", () -> Array.newInstance(int.class, new int[0]));
        Show.result("negative inner", () -> Array.newInstance(int.class, 0, -2));
        Show.failure("too many", () -> Array.newInstance(int[].class, new int[255]));
    }
}
