import java.util.function.IntUnaryOperator;

/** The time of a call to a native method, empty or with one use of a family of JNI functions. */
public class NativeCalls {
    private static final int CALLS = 500_000;

    int value;

    static native void prepare(Class<?> self);
    static native int add(int first, int second);
    static native int mix(Object object, long a, double b, int c, float d, int e, int f, int g);
    static native int lastElement(int[] array);
    static native String copy(String string);
    static native int reference(Object object);
    native int swapField(int value);
    native int callBack(int value);

    int increment(int number) {
        return number + 1;
    }

    static void measure(String name, IntUnaryOperator call) {
        long best = Long.MAX_VALUE;
        int sum = 0;
        for (int round = 0; round < 5; round++) {
            long start = System.nanoTime();
            for (int i = 0; i < CALLS; i++)
                sum += call.applyAsInt(i);
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(name + " " + sum);
        System.out.println("result " + name + " " + (double) best / CALLS + " ns");
    }

    public static void main(String[] arguments) {
        System.loadLibrary("NativeCalls");
        prepare(NativeCalls.class);
        NativeCalls self = new NativeCalls();
        int[] array = new int[16];
        measure("empty", i -> add(i, 1));
        measure("arguments", i -> mix(self, i, 2, 3, 4, 5, 6, 7));
        measure("field", self::swapField);
        measure("callback", self::callBack);
        measure("array", i -> lastElement(array));
        measure("string", i -> copy("a string of some thirty letters").length());
        measure("reference", i -> reference(self));
    }
}
