import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;

/** Method handles of every kind, their combinators, call sites and variable handles. */
public class Handles {
    static long counter;
    int value;

    static long add(int a, long b) {
        return a + b;
    }

    @Override
    public String toString() {
        return "handles";
    }

    static void direct(MethodHandles.Lookup lookup) throws Throwable {
        MethodHandle text = lookup.findVirtual(Object.class, "toString", methodType(String.class));
        MethodHandle size = lookup.findVirtual(List.class, "size", methodType(int.class));
        MethodHandle create = lookup.findConstructor(Handles.class, methodType(void.class));
        MethodHandle special = lookup.findSpecial(Object.class, "toString", methodType(String.class), Handles.class);
        Show.coldAndHot("virtual", Show.HOT, () -> (String) text.invoke(create.invoke()) + (int) size.invokeExact(List.of(1)));
        Show.result("special", () -> ((String) special.invoke(new Handles())).startsWith("Handles@"));
        Show.failure("null receiver", () -> size.invoke(null));
        Show.result("wrong type", () -> (long) size.invokeExact(List.of()));
        Show.result("missing", () -> lookup.findGetter(Handles.class, "absent", int.class));
        Show.failure("private", () -> lookup.findGetter(String.class, "hash", int.class));
        lookup.findStaticSetter(Handles.class, "counter", long.class).invoke(41);
        Show.value("setter", counter);
        Show.value("revealed", lookup.revealDirect(size));
        Show.value("reflected", MethodHandles.reflectAs(java.lang.reflect.Method.class, text));
    }

    static void combined(MethodHandles.Lookup lookup) throws Throwable {
        MethodHandle add = lookup.findStatic(Handles.class, "add", methodType(long.class, int.class, long.class));
        MethodHandle increment = MethodHandles.insertArguments(add, 0, 1);
        Show.coldAndHot("bound", Show.HOT, () -> (long) increment.invokeExact(1L << 40));
        Show.result("spread", () -> add.invokeWithArguments('a', 2));
        MethodHandle fail = MethodHandles.throwException(long.class, Error.class).bindTo(new Error());
        MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(long.class, -1L), 0, Error.class);
        Show.result("caught", () -> MethodHandles.catchException(fail, Error.class, fallback).invoke());
        MutableCallSite site = new MutableCallSite(increment);
        MethodHandle invoker = site.dynamicInvoker();
        Show.Action call = () -> (long) invoker.invokeExact(1L);
        Show.coldAndHot("site", Show.HOT, call);
        site.setTarget(MethodHandles.filterReturnValue(increment, increment));
        Show.result("new target", call);
    }

    static void variables(MethodHandles.Lookup lookup) throws Throwable {
        VarHandle field = lookup.findVarHandle(Handles.class, "value", int.class);
        Show.coldAndHot("field", Show.HOT, () -> {
            Handles target = new Handles();
            return List.of(field.compareAndSet(target, 0, 5), (int) field.getAndAdd(target, 2), target.value);
        });
        VarHandle element = MethodHandles.arrayElementVarHandle(String[].class);
        Show.result("element", () -> element.getAndSet(new String[] {"old"}, 0, "new"));
        Show.result("bounds", () -> element.getVolatile(new String[0], 0));
        VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        Show.result("view", () -> (int) view.get(new byte[] {9, 1, 2, 3, 4}, 1));
    }

    public static void main(String[] arguments) throws Throwable {
        direct(MethodHandles.lookup());
        combined(MethodHandles.lookup());
        variables(MethodHandles.lookup());
    }
}
