// javac: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Classes of unusual shapes and numbers, for which a careless linker takes quadratic time. */
public class Growing {
    private static final String OBJECT = "java/lang/Object";
    private static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    public static class Shared {}

    public static int accept(Shared shared) {
        return 1;
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(String name, int access, String parent, List<String> interfaces, Consumer<ClassWriter> members) {
            ClassWriter writer = new ClassWriter(0);
            writer.visit(V17, access, name, null, parent, interfaces.toArray(String[]::new));
            members.accept(writer);
            byte[] bytes = writer.toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        }

        Class<?> define(String name, Consumer<ClassWriter> members) {
            return define(name, ACC_PUBLIC, OBJECT, List.of(), members);
        }
    }

    /** A method that returns 1 after its body. */
    private static void method(ClassWriter writer, int access, String name, Consumer<MethodVisitor> body) {
        MethodVisitor method = writer.visitMethod(ACC_PUBLIC | access, name, "()I", null, null);
        body.accept(method);
        method.visitInsn(ICONST_1);
        method.visitInsn(IRETURN);
        method.visitMaxs(2, 1);
    }

    private static int run(Class<?> type) throws ReflectiveOperationException {
        return (Integer) type.getMethod("run").invoke(null);
    }

    private static long link(Class<?> type) throws ClassNotFoundException {
        return Class.forName(type.getName(), true, type.getClassLoader()).getModifiers();
    }

    private static List<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    private static long fields(int count) throws Exception {
        return run(new Loader().define("C", writer -> method(writer, ACC_STATIC, "run", code -> {
            for (String name : names("f", count)) {
                writer.visitField(ACC_STATIC, name, "I", null, null);
                code.visitFieldInsn(GETSTATIC, "C", name, "I");
                code.visitInsn(POP);
            }
        })));
    }

    private static long methods(int count) throws Exception {
        return run(new Loader().define("C", writer -> method(writer, ACC_STATIC, "run", code -> {
            for (String name : names("m", count)) {
                method(writer, ACC_STATIC, name, empty -> {});
                code.visitMethodInsn(INVOKESTATIC, "C", name, "()I", false);
                code.visitInsn(POP);
            }
        })));
    }

    private static long defaultMethods(int count) throws Exception {
        Loader loader = new Loader();
        loader.define("I", INTERFACE, OBJECT, List.of(), writer -> names("m", count).forEach(name -> method(writer, 0, name, empty -> {})));
        return link(loader.define("C", ACC_PUBLIC, OBJECT, List.of("I"), writer -> {}));
    }

    private static long interfaces(int count) throws Exception {
        Loader loader = new Loader();
        for (String name : names("I", count))
            loader.define(name, INTERFACE, OBJECT, List.of(), writer -> method(writer, 0, name, empty -> {}));
        return link(loader.define("C", ACC_PUBLIC, OBJECT, names("I", count), writer -> {}));
    }

    private static long depth(int count) throws Exception {
        Loader loader = new Loader();
        String parent = OBJECT;
        long sum = 0;
        for (String name : names("C", count)) {
            sum += link(loader.define(name, ACC_PUBLIC, parent, List.of(), writer -> {
                method(writer, 0, "hashCode", empty -> {});
                method(writer, 0, name, empty -> {});
            }));
            parent = name;
        }
        return sum;
    }

    private static long branches(int count, boolean catches) throws Exception {
        return run(new Loader().define("C", writer -> method(writer, ACC_STATIC, "run", code -> {
            for (int i = 0; i < count; i++) {
                Label start = new Label(), end = new Label(), next = new Label();
                code.visitLabel(start);
                code.visitMethodInsn(INVOKESTATIC, "java/lang/Thread", "interrupted", "()Z", false);
                code.visitJumpInsn(IFEQ, next);
                if (catches) {
                    code.visitTryCatchBlock(start, end, end, "java/lang/Error");
                    code.visitJumpInsn(GOTO, next);
                    code.visitLabel(end);
                    code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Error"});
                    code.visitInsn(ATHROW);
                }
                code.visitLabel(next);
                code.visitFrame(F_SAME, 0, null, 0, null);
            }
        })));
    }

    private static long constrainedLoaders(int count) throws Exception {
        List<Class<?>> kept = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            kept.add(new Loader().define("C", writer -> method(writer, ACC_STATIC, "run", code -> {
                code.visitInsn(ACONST_NULL);
                code.visitMethodInsn(INVOKESTATIC, "Growing", "accept", "(LGrowing$Shared;)I", false);
                code.visitInsn(POP);
            })));
            run(kept.get(i));
        }
        return kept.size();
    }

    private static long proxyModules(int count) {
        List<Object> kept = new ArrayList<>();
        for (int i = 0; i < count; i++)
            kept.add(Proxy.newProxyInstance(new Loader(), new Class<?>[] {Runnable.class}, (proxy, method, values) -> null));
        return kept.size();
    }

    private static long lambdas(int count) throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle target = lookup.findStatic(Growing.class, "accept", MethodType.methodType(int.class, Shared.class));
        MethodType shape = MethodType.methodType(int.class), factory = MethodType.methodType(IntSupplier.class, Shared.class);
        long sum = 0;
        for (int i = 0; i < count; i++) {
            try {
                sum += ((IntSupplier) LambdaMetafactory.metafactory(lookup, "getAsInt", factory, shape, target, shape)
                        .getTarget().invokeExact(new Shared())).getAsInt();
            } catch (Throwable failure) {
                throw new IllegalStateException(failure);
            }
        }
        return sum;
    }

    private static long heldMonitors(int count) {
        synchronized (new Object()) {
            return count == 0 ? 0 : heldMonitors(count - 1) + 1;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("fields of a class", 1500, Growing::fields);
        Feature.time("methods of a class", 1500, Growing::methods);
        Feature.time("default methods", 1500, Growing::defaultMethods);
        Feature.time("interfaces of a class", 200, Growing::interfaces);
        Feature.time("superclasses", 200, Growing::depth);
        Feature.time("branches of a method", 1000, count -> branches(count, false));
        Feature.time("handlers of a method", 600, count -> branches(count, true));
        Feature.time("constrained loaders", 2000, Growing::constrainedLoaders);
        Feature.time("proxy modules", 300, Growing::proxyModules);
        Feature.time("lambdas", 1000, Growing::lambdas);
        Feature.time("held monitors", 400, Growing::heldMonitors);
    }
}
