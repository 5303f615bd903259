// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:MaxMetaspaceSize=16m
// collectors
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import jdk.internal.org.objectweb.asm.Opcodes;

/** What keeps a class alive, and that its memory returns when nothing does. */
public class Unloading implements Opcodes {
    interface Keeper {
        Object keep(Class<?> type) throws Throwable;
    }

    static WeakReference<Class<?>> watched;
    static Object kept;

    static Draft supplier() {
        return Draft.ofClass("Victim", Draft.OBJECT, "java/util/function/Supplier").method(ACC_PUBLIC, "get")
                .method(ACC_PUBLIC | ACC_STATIC, "fail", "()V", code -> code.visitMethodInsn(INVOKESTATIC, "Unloading", "fail", "()V", false))
                .run(code -> code.visitMethodInsn(INVOKESTATIC, "Unloading", "survives", Draft.GIVES_OBJECT, false));
    }

    public static void fail() {
        throw new IllegalStateException();
    }

    public static Object survives() {
        System.gc();
        return watched.get() != null;
    }

    static void watch(Class<?> type, Keeper keeper) throws Throwable {
        watched = new WeakReference<>(type);
        kept = keeper.keep(type);
    }

    static void check(String label, Keeper keeper) throws Throwable {
        watch(new DraftLoader("victim").define(supplier()), keeper);
        Object whileKept = survives();
        kept = null;
        Show.value(label, whileKept + " " + survives());
    }

    static Object backtrace(Class<?> type) throws Throwable {
        try {
            return type.getMethod("fail").invoke(null);
        } catch (ReflectiveOperationException wrapper) {
            return wrapper.getCause();
        }
    }

    static Object initiator(Class<?> type) throws Exception {
        WeakReference<Class<?>> weak = new WeakReference<>(type);
        ClassLoader loader = new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) {
                return weak.get();
            }
        };
        Class.forName("Victim", false, loader);
        return loader;
    }

    static void keepers() throws Throwable {
        check("nothing", type -> null);
        check("loader", Class::getClassLoader);
        check("instance", type -> type.getConstructor().newInstance());
        check("array", type -> Array.newInstance(type, 0, 0));
        check("array class", Class::arrayType);
        check("handle", type -> MethodHandles.lookup().findStatic(type, "run", MethodType.methodType(Object.class)));
        check("backtrace", Unloading::backtrace);
        check("initiating loader", Unloading::initiator);
        for (boolean isStrong : new boolean[] {false, true}) {
            var options = isStrong ? new MethodHandles.Lookup.ClassOption[] {MethodHandles.Lookup.ClassOption.STRONG}
                                   : new MethodHandles.Lookup.ClassOption[0];
            watch(MethodHandles.lookup().defineHiddenClass(supplier().bytes(), true, options).lookupClass(), type -> null);
            Show.value("hidden, strong " + isStrong, survives());
        }
    }

    static final class OneClass extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static byte[] bulky() {
        return supplier().method(ACC_STATIC, "ballast", "()V", code -> {
            for (int i = 0; i < 60_000; i++)
                code.visitInsn(NOP);
        }).bytes();
    }

    /** Several times the limit passes through, and through one call site. */
    static void churn(byte[] bytes) throws Exception {
        int total = 0;
        for (int i = 0; i < 500; i++) {
            new OneClass().define(bytes);
            if (i % 10 == 0)
                total += ((Supplier<?>) new OneClass().define(supplier().bytes()).getConstructor().newInstance()).get().toString().length();
        }
        Show.value("churned", total);
    }

    static void exhaust(byte[] bytes) {
        List<Class<?>> classes = new ArrayList<>();
        try {
            while (true)
                classes.add(new OneClass().define(bytes));
        } catch (OutOfMemoryError error) {
            Reference.reachabilityFence(classes);
            classes.clear();
            Show.value("exhausted", error);
        }
    }

    public static void main(String[] arguments) throws Throwable {
        keepers();
        byte[] bytes = bulky();
        exhaust(bytes);
        churn(bytes);
    }
}
