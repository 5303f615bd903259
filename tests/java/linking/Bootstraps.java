// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Dynamic constants, invokedynamic, and method handle and method type constants. */
public class Bootstraps implements Opcodes {
    static final String J_OBJECT = "Ljava/lang/Object;";
    static final Handle CONSTANT = bootstrap("constant", Class.class, Object.class);
    static final Handle SITE = bootstrap("site", MethodType.class, CallSite.class);
    static int calls;

    static Handle bootstrap(String name, Class<?> type, Class<?> result) {
        String descriptor = MethodType.methodType(result, MethodHandles.Lookup.class, String.class, type, Object[].class)
                .toMethodDescriptorString();
        return new Handle(H_INVOKESTATIC, "Bootstraps", name, descriptor, false);
    }

    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        calls++;
        return switch (name) {
            case "null" -> null;
            case "race", "failingRace" -> rendezvous(name.equals("failingRace"));
            case "array" -> new int[] {1, 2};
            case "first" -> arguments[0];
            case "exception" -> throw new IllegalStateException("call " + calls);
            case "error" -> throw new AssertionError("call " + calls);
            default -> calls + " " + lookup + " " + Arrays.deepToString(arguments);
        };
    }

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type, Object... arguments) {
        Object value = constant(lookup, name, Object.class, arguments);
        return value == null ? null : new ConstantCallSite(MethodHandles.constant(Object.class, value));
    }

    static ConstantDynamic dynamic(String name, Object... arguments) {
        return new ConstantDynamic(name, J_OBJECT, CONSTANT, arguments);
    }

    static void run(String label, Consumer<MethodVisitor> body) {
        DraftLoader loader = new DraftLoader("one", Draft.ofClass("A").run(body).method(ACC_PUBLIC | ACC_STATIC, "twin", Draft.GIVES_OBJECT, body),
                new Draft(0, "p/Local", Draft.OBJECT), Draft.ofClass("B").method(ACC_PRIVATE | ACC_STATIC, "secret"));
        calls = 0;
        DraftLoader.show(label, () -> loader.run("A"));
        Show.failure(label + " again", () -> loader.run("A"));
        Show.failure(label + " elsewhere", () -> loader.call("A", "twin"));
        Show.value(label + " calls", calls);
    }

    static void load(String label, Object constant) {
        run(label, code -> code.visitLdcInsn(constant));
    }

    static void primitive(String descriptor, Object value) {
        run(descriptor, code -> {
            code.visitLdcInsn(new ConstantDynamic("first", descriptor, CONSTANT, value));
            code.visitMethodInsn(INVOKESTATIC, "java/lang/String", "valueOf", "(" + descriptor + ")Ljava/lang/String;", false);
        });
    }

    static void dynamicConstants() {
        for (String name : new String[] {"plain", "null", "exception", "error"})
            load(name, dynamic(name));
        load("arguments", dynamic("plain", 1, 2L, 3f, 4d, "five", Type.getType("[I"), Type.getMethodType("(J)V"), CONSTANT));
        load("only null", dynamic("plain", dynamic("null")));
        load("nested", dynamic("plain", dynamic("array"), dynamic("plain", 1)));
        load("failing argument", dynamic("plain", dynamic("exception")));
        load("wrong type", new ConstantDynamic("plain", "Ljava/lang/Thread;", CONSTANT));
        primitive("I", -1);
        primitive("J", Long.MIN_VALUE);
        primitive("F", 1.5f);
        primitive("D", 2.5);
    }

    static void handleConstants() {
        load("type", Type.getMethodType("(I[Ljava/lang/String;)LA;"));
        load("missing type", Type.getMethodType("(LAbsent;)V"));
        load("inaccessible type", Type.getMethodType("()Lp/Local;"));
        load("getter", new Handle(H_GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;", false));
        load("constructor", new Handle(H_NEWINVOKESPECIAL, "B", "<init>", "()V", false));
        load("polymorphic", new Handle(H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "(IJ)V", false));
        load("missing method", new Handle(H_INVOKESTATIC, "B", "absent", "()V", false));
        load("missing method and type", new Handle(H_INVOKESTATIC, "B", "absent", "()LAbsent;", false));
        load("missing field", new Handle(H_GETFIELD, "B", "absent", "I", false));
        load("private", new Handle(H_INVOKESTATIC, "B", "secret", Draft.GIVES_OBJECT, false));
        load("wrong tag", new Handle(H_INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", false));
    }

    static final CyclicBarrier allInside = new CyclicBarrier(3);

    /** Every thread is inside the bootstrap method before any leaves. */
    static Object rendezvous(boolean mayFail) {
        try {
            return allInside.await() == 0 && mayFail ? List.of().get(0) : new Object();
        } catch (InterruptedException | BrokenBarrierException exception) {
            throw new AssertionError(exception);
        }
    }

    static void race(String label, Consumer<MethodVisitor> body) throws InterruptedException {
        DraftLoader loader = new DraftLoader("one", Draft.ofClass("A").run(body));
        Show.value(label + " outcomes", Race.run(allInside.getParties(), thread -> loader.run("A")).size());
    }

    public static void main(String[] arguments) throws InterruptedException {
        race("constant", code -> code.visitLdcInsn(dynamic("race")));
        for (String name : new String[] {"race", "failingRace"})
            race("site " + name, code -> code.visitInvokeDynamicInsn(name, Draft.GIVES_OBJECT, SITE));
        dynamicConstants();
        handleConstants();
        for (String name : new String[] {"plain", "null", "exception", "error"})
            run("site " + name, code -> code.visitInvokeDynamicInsn(name, Draft.GIVES_OBJECT, SITE, "argument"));
        run("site of another type", code -> code.visitInvokeDynamicInsn("plain", "()Ljava/lang/String;", SITE));
    }
}
