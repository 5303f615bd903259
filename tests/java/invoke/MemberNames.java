import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VolatileCallSite;
import java.util.List;

/** Each kind of member that a method handle can be resolved to, and what it then calls. */
public class MemberNames {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    interface Shape {
        String abstractOne();

        default String defaultOne() {
            return "default";
        }

        private String privateOne() {
            return "private";
        }

        static String staticOne() {
            return "static";
        }
    }

    abstract static class Partial implements Shape {
        static long counter = 5;
        final int fixed = Integer.parseInt("3");
        protected double measure;

        final String finalOne() {
            return "final";
        }
    }

    static class Whole extends Partial {
        @Override
        public String abstractOne() {
            return "implemented";
        }

        @Override
        public String defaultOne() {
            return "overridden";
        }

        @Override
        public String toString() {
            return "whole";
        }
    }

    static class Untouched {
        static {
            System.out.println("initialised");
        }

        static void touch() {}
    }

    record Pair(int first) {}

    static String describe(MethodHandle handle, Object... arguments) throws Throwable {
        return LOOKUP.revealDirect(handle) + " gives " + handle.invokeWithArguments(arguments);
    }

    static void methods() {
        Whole whole = new Whole();
        for (Class<?> owner : List.of(Shape.class, Partial.class, Whole.class))
            for (String name : List.of("abstractOne", "defaultOne", "privateOne", "staticOne", "finalOne", "toString")) {
                Show.result("virtual", () -> describe(LOOKUP.findVirtual(owner, name, methodType(String.class)), whole));
                Show.result("reflected", () -> describe(LOOKUP.unreflect(owner.getMethod(name)), whole));
                Show.failure("special", () -> MethodHandles.privateLookupIn(owner, LOOKUP)
                        .findSpecial(owner, name, methodType(String.class), owner).invoke(whole));
            }
        Show.result("static", () -> describe(LOOKUP.findStatic(Shape.class, "staticOne", methodType(String.class))));
        Show.result("constructor", () -> describe(LOOKUP.findConstructor(Whole.class, methodType(void.class))));
        Show.failure("abstract class", () -> LOOKUP.findConstructor(Partial.class, methodType(void.class)).invoke());
        Show.result("initializer", () -> LOOKUP.findStatic(Untouched.class, "<clinit>", methodType(void.class)));
        Show.result("array clone", () -> LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {4}));
        Show.result("caller sensitive", () -> LOOKUP.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("MemberNames"));
        Show.failure("wrong receiver", () -> LOOKUP.findVirtual(Shape.class, "abstractOne", methodType(String.class)).invoke("text"));
        Show.result("reflective invoke", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
                .invoke(MethodHandles.zero(int.class), (Object) null));
    }

    static void fields() throws Throwable {
        Whole whole = new Whole();
        Show.value("static getter", describe(LOOKUP.findStaticGetter(Whole.class, "counter", long.class)));
        Show.value("setter", describe(LOOKUP.findSetter(Whole.class, "measure", double.class), whole, 1.5));
        Show.value("getter", describe(LOOKUP.unreflectGetter(Partial.class.getDeclaredField("measure")), whole));
        Show.failure("final", () -> LOOKUP.findSetter(Whole.class, "fixed", int.class));
        Show.failure("static as instance", () -> LOOKUP.findGetter(Whole.class, "counter", long.class));
        var component = Pair.class.getDeclaredField("first");
        component.setAccessible(true);
        Show.failure("record", () -> LOOKUP.unreflectSetter(component));
        VarHandle counter = LOOKUP.findStaticVarHandle(Partial.class, "counter", long.class);
        Show.value("variable", counter.getAndAdd(2) + " " + counter.toMethodHandle(VarHandle.AccessMode.GET_VOLATILE).invoke());
        Show.result("invoker", () -> MethodHandles.varHandleInvoker(VarHandle.AccessMode.GET, methodType(Object.class)).invoke(counter));
        Show.result("exact", () -> (int) counter.withInvokeExactBehavior().get());
    }

    static void callSites() throws Throwable {
        MethodHandle one = MethodHandles.constant(int.class, 1), two = MethodHandles.constant(int.class, 2);
        for (var site : List.of(new MutableCallSite(one), new VolatileCallSite(one))) {
            MethodHandle invoker = site.dynamicInvoker();
            int before = (int) invoker.invokeExact();
            site.setTarget(two);
            Show.value("site", before + " " + (int) invoker.invokeExact());
        }
        SwitchPoint point = new SwitchPoint();
        MethodHandle guarded = point.guardWithTest(one, two);
        Show.coldAndHot("valid", Show.HOT, () -> (int) guarded.invokeExact());
        SwitchPoint.invalidateAll(new SwitchPoint[] {point});
        Show.value("invalid", (int) guarded.invokeExact());
    }

    public static void main(String[] arguments) throws Throwable {
        methods();
        fields();
        callSites();
        MethodHandle touch = LOOKUP.findStatic(Untouched.class, "touch", methodType(void.class));
        System.out.println("found");
        touch.invokeExact();
    }
}
