import java.util.Map;

/** What java.lang.Class says about every kind of class. */
public class ClassQueries {
    sealed interface Sealed permits Pair, Colour {}

    record Pair<T>(T first, int[] second) implements Sealed {}

    protected enum Colour implements Sealed { RED {}, GREEN }

    private abstract class Inner implements Cloneable, Comparable<Inner> {}

    @interface Note {}

    static final Object IN_INITIALIZER = new Object() {};
    final Object inConstructor;

    ClassQueries() {
        inConstructor = new Object() {};
    }

    static void describe(Class<?> c) {
        Show.value(c.getName(), new Object[] {
            c.getSimpleName(), c.getCanonicalName(), c.getModifiers(), c.isInterface(), c.isArray(), c.isPrimitive(),
            c.isEnum(), c.isRecord(), c.isHidden(), c.getGenericSuperclass(), c.getGenericInterfaces(),
            c.getComponentType(), c.getDeclaringClass(), c.getEnclosingClass(), c.getEnclosingMethod(),
            c.getEnclosingConstructor(), c.getNestHost(), c.getPermittedSubclasses(), c.getRecordComponents(),
            c.getModule().getName(), c.getSigners(), Show.sorted(c.getDeclaredClasses()), c.getDeclaredFields().length,
            c.getDeclaredMethods().length, c.getDeclaredConstructors().length});
    }

    public static void main(String[] arguments) {
        class Local {}
        Class<?>[] classes = {ClassQueries.class, Sealed.class, Pair.class, Colour.class, Colour.RED.getClass(),
                              Inner.class, Inner[][].class, Note.class, Local.class, IN_INITIALIZER.getClass(),
                              new ClassQueries().inConstructor.getClass(), int.class, void.class, int[].class,
                              Object.class, Object[].class, Cloneable.class, Map.Entry.class};
        for (Class<?> c : classes) {
            describe(c);
            StringBuilder subtypes = new StringBuilder();
            for (Class<?> other : classes)
                subtypes.append(c.isAssignableFrom(other) ? '1' : '0');
            Show.value("  subtypes", subtypes.append(c.isInstance(Colour.RED)).append(c.isInstance(null)));
        }
        Show.value("nest", Show.sorted(Local.class.getNestMembers()));
        Show.value("accessor", Pair.class.getRecordComponents()[0].getAccessor().toGenericString());
        Show.value("signature", Pair.class.getRecordComponents()[0].getGenericSignature());
        Show.value("parameters", Pair.class.getDeclaredConstructors()[0].getParameters());
        Show.failure("null", () -> Object.class.isAssignableFrom(null));
        for (String name : new String[] {"[[J", "[Ljava.lang.String;", "int", "java/lang/String", "[V", "[LAbsent;", ""})
            Show.result("forName", () -> Class.forName(name));
        Show.result("clone", () -> new ClassQueries().clone());
    }
}
