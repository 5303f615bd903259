import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;

/** Reflective calls and field access, both in the JVM and through the accessors that the JDK generates. */
public class Invocation {
    abstract static class Abstract {
        abstract String name();
    }

    static class Target extends Abstract {
        static final int CONSTANT = 7;
        private volatile long wide = 1;
        final String text;

        Target(String text, double unused) throws IOException {
            if (text == null)
                throw new IOException("no text");
            this.text = text;
        }

        @Override
        String name() {
            return text;
        }

        static List<Object> all(boolean z, byte b, char c, short s, int i, long l, float f, double d) {
            return List.of(z, b, c, s, i, l, f, d);
        }

        static byte narrow() {
            return -2;
        }

        private synchronized <T extends Exception> void fail(T[] thrown, int... unused) throws T, Error {
            throw thrown[0];
        }
    }

    static class Failing {
        static int value = Integer.parseInt("x");

        static void touch() {}
    }

    static Method method(Class<?> holder, String name) {
        for (Method method : holder.getDeclaredMethods())
            if (method.getName().equals(name))
                return method;
        throw new AssertionError(name);
    }

    static void calls(Target target) {
        Method all = method(Target.class, "all"), name = method(Abstract.class, "name");
        Show.result("mismatch", () -> all.invoke(null, true, 1, 'c', 1, 1, 1, 1, 1));
        Show.failure("null primitive", () -> all.invoke(null, new Object[8]));
        Show.result("count", () -> all.invoke(null));
        Show.result("receiver", () -> name.invoke("text"));
        Show.failure("no receiver", () -> name.invoke(null));
        Show.coldAndHot("widening", 20, () -> all.invoke(null, true, (byte) -1, 'c', (byte) -2, 'a', -3, 4L, 5f));
        Show.coldAndHot("virtual", 20, () -> name.invoke(target));
        Show.result("interface", () -> CharSequence.class.getMethod("length").invoke("four"));
        Show.result("on an array", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        Show.result("narrow", () -> method(Target.class, "narrow").invoke(null));
        Show.result("thrown", () -> method(Target.class, "fail").invoke(target, new Exception[] {new IOException()}, null));
        Show.result("initializer", () -> method(Failing.class, "touch").invoke(null));
        Show.coldAndHot("constructor", 20, () -> ((Target) Target.class.getDeclaredConstructors()[0].newInstance("t", 1)).text);
        Show.result("constructor throws", () -> Target.class.getDeclaredConstructors()[0].newInstance(null, 1));
        Show.result("abstract", () -> Abstract.class.getDeclaredConstructor().newInstance());
        Show.result("caller", () -> java.lang.invoke.MethodHandles.class.getMethod("lookup").invoke(null));
    }

    public static void main(String[] arguments) throws Exception {
        Target target = new Target("target", 0);
        calls(target);
        Show.value("fields", Target.class.getDeclaredFields());
        Show.value("methods", Show.sorted(Target.class.getDeclaredMethods()));
        Show.value("generic", method(Target.class, "fail").toGenericString());
        Field wide = Target.class.getDeclaredField("wide"), constant = Target.class.getDeclaredField("CONSTANT");
        wide.setInt(target, -5);
        Show.value("field", wide.get(target) + " " + constant.getDouble(null));
        Show.effect("final", () -> constant.set(null, 8));
        Show.failure("closed", () -> String.class.getDeclaredField("value").setAccessible(true));
        Show.value("no injected fields", Class.class.getDeclaredFields().length);
    }
}
