import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** JNI as libraries use it. The suite `jni` times single calls. */
public class Natives {
    static native long lookUp(int count);
    static native long build(int count);
    static native long hold(int count);
    static native long increment(int[] array);
    static native long first(ByteBuffer buffer);
    static native long fail(Class<?> exception);
    static native long attach(int count);

    private static long catchFailure(int number) {
        try {
            return fail(IllegalStateException.class);
        } catch (IllegalStateException expected) {
            return number;
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("Natives");
        int[] array = new int[256];
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        Feature.time("JNI look-ups", 10_000, Natives::lookUp);
        Feature.time("JNI objects and callbacks", 20_000, Natives::build);
        Feature.time("JNI global references", 30_000, Natives::hold);
        Feature.time("JNI array elements", 50_000, count -> IntStream.range(0, count).mapToLong(i -> increment(array)).sum());
        Feature.time("JNI direct buffers", 100_000, count -> IntStream.range(0, count).mapToLong(i -> first(buffer)).sum());
        Feature.time("JNI exceptions", 5000, count -> IntStream.range(0, count).mapToLong(Natives::catchFailure).sum());
        Feature.time("JNI threads", 100, Natives::attach);
    }
}
