// ibrik-options: -Xmx16m -XX:StressGCInterval=1999 -XX:+UnmapEvacuatedRegions
// collectors
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Every family of JNI functions, from a library of the user's own. */
public class Natives {
    static class Base implements Supplier<Object> {
        static boolean sharedBoolean;
        static byte sharedByte;
        static char sharedChar;
        static short sharedShort;
        static int sharedInt;
        static volatile long sharedLong;
        static float sharedFloat;
        static double sharedDouble;

        boolean z = true;
        byte b = -100;
        char c = 60000;
        short s = -30000;
        volatile int i = -123456;
        long j = -1L << 40;
        float f = 1.5f;
        double d = -2.25;
        Object text;

        static boolean copy(boolean value) { return value; }
        static byte copy(byte value) { return value; }
        static char copy(char value) { return value; }
        static short copy(short value) { return value; }
        static int copy(int value) { return value; }
        static long copy(long value) { return value; }
        static float copy(float value) { return value; }
        static double copy(double value) { return value; }

        boolean echo(boolean value) { return !value; }
        byte echo(byte value) { return (byte) (value / 2); }
        char echo(char value) { return (char) (value + 1); }
        short echo(short value) { return (short) (value / 2); }
        int echo(int value) { return value / 2; }
        long echo(long value) { return value / 2; }
        float echo(float value) { return value / 2; }
        double echo(double value) { return value / 2; }

        String name() { return "base"; }
        private String secret() { return "the base's secret"; }
        @Override public Object get() { return "supplied"; }
        synchronized native Object self();
    }

    static class Derived extends Base {
        Derived(int value) {
            if (value < 0)
                throw new IllegalArgumentException("negative");
            i = value;
        }

        @Override int echo(int value) { return -value; }
        @Override String name() { return "derived"; }
        String secret() { return "another secret"; }
    }

    static class Registered {
        static native int late();
        static int plain() { return 0; }
    }

    static native String mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text,
            Object none);
    static native double spilled(int i0, float f0, long j0, double d0, int i1, float f1, long j1, double d1, int i2,
            float f2, long j2, double d2, int i3, float f3, long j3, double d3, int i4, float f4, long j4, double d4,
            int i5, float f5, long j5, double d5, int i6, float f6, long j6, double d6);
    static native boolean asBoolean(long bits);
    static native byte asByte(long bits);
    static native char asChar(long bits);
    static native short asShort(long bits);
    static native float halved(float value);
    static native int overloaded(int value);
    static native int overloaded(String[] array);
    static native int odd_name\u00e9();
    static native void unlinked(long[] array, String text);
    static native int register(Class<?> holder, String name);
    static native int unregister(Class<?> holder);
    static native void types(Class<?> base, Object derived);
    static native void classes(Class<?> base, Class<?> derived, Class<?> primitive);
    static native Class<?> define(ClassLoader loader, byte[] bytes);
    static native void strings(String string);
    static native void arrays();
    static native void reverse(long[] array);
    static native void references(Object argument);
    static native Object raise(Throwable throwable) throws Throwable;
    static native void locked(Object lock, Runnable action);
    static native int recurse(int depth);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer inHeap);
    static native void machine();
    static native void fillSlowly(int[] array);
    static native void attach(boolean isNamed);

    static Thread visitor;

    static void greet(int statusBefore) {
        visitor = Thread.currentThread();
        show("attached", statusBefore + " " + visitor.getName().replaceAll("\\d", "") + " " + visitor.isDaemon() + " "
                + visitor.getThreadGroup().getName() + " " + visitor.getStackTrace().length);
    }

    static void show(String label, Object value) {
        Show.value(label, value instanceof String text && text.chars().anyMatch(c -> c == 0 || c > 127)
                ? text.chars().toArray() : value);
    }

    static int descend(int depth) {
        return depth == 0 ? 0 : 1 + recurse(depth - 1);
    }

    static void calls() {
        show("mixed", mixed(true, (byte) -1, '\uffff', (short) -2, -3, Long.MIN_VALUE, 0.5f, -1e100, "text", null));
        show("spilled", spilled(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -17, 18, 19, 20, 21, 22, 23, 24,
                -25, 26, 27, 28));
        for (long bits : new long[] {0x100, 0x7777_7777_7777_8082L})
            show("narrow", asBoolean(bits) + " " + asByte(bits) + " " + (int) asChar(bits) + " " + asShort(bits));
        show("names", halved(3) + " " + overloaded(1) + " " + overloaded(new String[4]) + " " + odd_name\u00e9());
        Show.effect("unlinked", () -> unlinked(null, null));
        Base base = new Base();
        show("receiver", base.self() == base);
        show("recursion", recurse(50));
        Show.failure("endless recursion", () -> recurse(-1));
    }

    static void registration() {
        Show.result("before", Registered::late);
        show("registered", register(Registered.class, "late") + " " + Registered.late());
        Show.effect("not native", () -> register(Registered.class, "plain"));
        Show.failure("absent", () -> register(Registered.class, "absent"));
        show("unregistered", unregister(Registered.class));
        Show.result("after", Registered::late);
    }

    static void definition() throws Exception {
        ClassLoader loader = new ClassLoader(null) {};
        try (InputStream in = Natives.class.getResourceAsStream("Natives$Registered.class")) {
            Class<?> defined = define(loader, in.readAllBytes());
            show("defined", defined + " " + (defined.getClassLoader() == loader));
        }
        Show.effect("damaged", () -> define(loader, new byte[2]));
    }

    /** The array must stay where it is, although the thread sleeps. */
    static void criticalSection() {
        int[] array = new int[10];
        Thread filler = new Thread(() -> fillSlowly(array));
        filler.start();
        while (filler.isAlive())
            System.gc();
        show("filled", array);
    }

    public static void main(String[] arguments) throws Exception {
        Show.failure("missing library", () -> System.loadLibrary("NoSuchLibrary"));
        System.loadLibrary("Natives");
        calls();
        registration();
        types(Base.class, new Derived(654321));
        classes(Base.class, Derived.class, int.class);
        definition();
        for (String text : new String[] {"plain", "a\0\u00e9", "\u20ac\ud83d\ude00\ud800"})
            strings(text);
        arrays();
        long[] numbers = LongStream.range(0, 20_001).toArray();
        reverse(numbers);
        show("reversed", numbers[0] + " " + numbers[10_000] + " " + numbers[20_000]);
        criticalSection();
        references("argument");
        Show.result("new exception", () -> raise(null));
        Show.result("given exception", () -> raise(new Error("given")));
        Object lock = new Object();
        locked(lock, () -> show("holds", Thread.holdsLock(lock)));
        ByteBuffer direct = ByteBuffer.allocateDirect(8);
        ByteBuffer made = buffers(direct, ByteBuffer.allocate(8));
        show("buffer contents", direct.get(3) + " " + made + " " + (char) made.get(5));
        machine();
        for (boolean isNamed : new boolean[] {true, false}) {
            attach(isNamed);
            synchronized (Natives.class) {
                show("detached", visitor.getState());
            }
        }
    }
}
