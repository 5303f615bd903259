// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
// collectors
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** What keeps a class alive, and that nothing else does. */
public class Unloading {
    interface Holder {
        Object hold(Class<?> guest) throws Exception;
    }

    private static Object held;

    private static Supplier<?> instance(Class<?> guest) throws ReflectiveOperationException {
        return (Supplier<?>) guest.getConstructor().newInstance();
    }

    private static Reference<Object> statics(Class<?> guest, Holder holder) throws Exception {
        held = holder.hold(guest);
        return new WeakReference<>(instance(guest).get());
    }

    private static Reference<Object> ordinary(Holder holder) throws Exception {
        return statics(new Isolated().guest, holder);
    }

    private static Reference<Object> hidden(Holder holder) throws Exception {
        return statics(MethodHandles.lookup().defineHiddenClass(Isolated.GUEST, true).lookupClass(), holder);
    }

    /** Reflection caches its findings softly, so only a full heap is sure to unload a class. */
    private static void check(String label, Reference<Object> statics) {
        Garbage.exhaust();
        boolean wasKept = !statics.refersTo(null);
        held = null;
        System.gc();
        Show.value(label, wasKept + ", then " + !statics.refersTo(null));
    }

    public static void main(String[] arguments) throws Exception {
        check("an instance", ordinary(Unloading::instance));
        check("the loader", ordinary(Class::getClassLoader));
        check("an empty array", ordinary(guest -> Array.newInstance(guest, 0, 0)));
        check("a hidden class's mirror", hidden(guest -> guest));
    }
}
