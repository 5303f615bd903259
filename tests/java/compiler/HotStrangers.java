// options: -Xbatch
// collectors
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.function.IntUnaryOperator;

/** Hot code that has met a class of a short-lived loader must not keep that loader alive. */
public class HotStrangers {
    public static class Stranger implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return value * 3;
        }
    }

    static final class ShortLived extends ClassLoader {
        Class<?> copy() throws Exception {
            try (InputStream file = HotStrangers.class.getResourceAsStream("HotStrangers$Stranger.class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static long use(Object[] holder, Method method, int value) throws Exception {
        Object receiver = holder[0];
        holder[0] = receiver;
        long direct = receiver instanceof IntUnaryOperator ? ((IntUnaryOperator) receiver).applyAsInt(value) : 0;
        return direct + (Integer) method.invoke(receiver, value);
    }

    static long repeat(Object receiver, Method method) throws Exception {
        Object[] holder = (Object[]) java.lang.reflect.Array.newInstance(receiver.getClass(), 1);
        holder[0] = receiver;
        long sum = 0;
        for (int i = 0; i < Show.HOT; i++)
            sum += use(holder, method, i);
        return sum;
    }

    static WeakReference<ClassLoader> meetStranger() throws Exception {
        Class<?> type = new ShortLived().copy();
        System.out.println(repeat(type.getConstructor().newInstance(), type.getMethod("applyAsInt", int.class)));
        return new WeakReference<>(type.getClassLoader());
    }

    public static void main(String[] arguments) throws Exception {
        WeakReference<ClassLoader> loader = meetStranger();
        for (int i = 0; i < 5 && !loader.refersTo(null); i++)
            System.gc();
        System.out.println("unloaded: " + loader.refersTo(null));
        System.out.println(repeat(new Stranger(), Stranger.class.getMethod("applyAsInt", int.class)));
        System.out.println(repeat("text", String.class.getMethod("indexOf", int.class)));
    }
}
