// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -Xverify:all
// only: hosted
import java.io.Serializable;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Lambdas and concatenations that no compiler would emit, right and wrong: the JVM must link them as the JDK does. */
public class RandomCallSites extends ClassLoader implements Opcodes {
    private static final List<Class<?>> TYPES = List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class,
            float.class, double.class, Boolean.class, Byte.class, Character.class, Short.class, Integer.class, Long.class, Float.class,
            Double.class, Object.class, Number.class, Comparable.class, String.class, Void.class, void.class);
    private static final List<Object> SAMPLES = List.of(true, (byte) -3, 'c', (short) -300, 1 << 20, 1L << 40, 1.5f, -2.5);
    private static final Random random = new Random(1);

    private static Handle bootstrap(String holder, String name, Class<?>... arguments) {
        MethodType type = MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class);
        return new Handle(H_INVOKESTATIC, "java/lang/invoke/" + holder, name, type.appendParameterTypes(arguments).descriptorString(), false);
    }

    private static Class<?> anyType(boolean isResult) {
        return TYPES.get(random.nextInt(TYPES.size() - (isResult ? 0 : 1)));
    }

    private static Class<?> near(Class<?> type, boolean isResult) {
        MethodType holder = MethodType.methodType(type);
        Class<?> chosen = switch (random.nextInt(8)) {
            case 0 -> anyType(isResult);
            case 1 -> holder.wrap().returnType();
            case 2 -> holder.unwrap().returnType();
            case 3 -> holder.erase().returnType();
            default -> type;
        };
        return chosen == void.class && !isResult ? type : chosen;
    }

    private static MethodType near(MethodType type) {
        return MethodType.methodType(near(type.returnType(), true), near(type.parameterType(0), false));
    }

    private static Object sample(Class<?> type) {
        List<Object> fitting = SAMPLES.stream().filter(MethodType.methodType(type).wrap().returnType()::isInstance).toList();
        return fitting.isEmpty() ? null : fitting.get(random.nextInt(fitting.size()));
    }

    private Class<?> define(String name, int access, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | access, name, null, "java/lang/Object", null);
        members.accept(writer);
        byte[] bytes = writer.toByteArray();
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** The body finds the parameters on the stack, and leaves the result there. */
    private static void method(ClassWriter writer, String name, MethodType type, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, type.descriptorString(), null, null);
        int slot = 0;
        for (Type parameter : Type.getArgumentTypes(type.descriptorString())) {
            code.visitVarInsn(parameter.getOpcode(ILOAD), slot);
            slot += parameter.getSize();
        }
        body.accept(code);
        code.visitInsn(Type.getType(type.returnType()).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
    }

    private static String call(Method method, Object receiver, Object... arguments) throws IllegalAccessException {
        try {
            Object result = method.invoke(receiver, arguments);
            return result == null ? "null" : result.getClass().getSimpleName() + Arrays.toString(result.toString().chars().toArray());
        } catch (InvocationTargetException failure) {
            return failure.getCause().getClass().getName();
        }
    }

    private void lambda() throws ReflectiveOperationException {
        Class<?> own = anyType(false);
        MethodType target = MethodType.methodType(random.nextInt(8) == 0 ? void.class : own, own);
        MethodType checked = near(target), erased = near(checked);
        Class<?> face = define("I", ACC_INTERFACE | ACC_ABSTRACT,
                writer -> writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "apply", erased.descriptorString(), null, null));
        Class<?> caller = define("C", 0, writer -> {
            method(writer, "same", target, code -> {});
            method(writer, "make", MethodType.methodType(face), code -> code.visitInvokeDynamicInsn("apply", "()LI;",
                    bootstrap("LambdaMetafactory", "metafactory", MethodType.class, MethodHandle.class, MethodType.class),
                    Type.getType(erased.descriptorString()), new Handle(H_INVOKESTATIC, "C", "same", target.descriptorString(), false),
                    Type.getType(checked.descriptorString())));
        });
        Object argument = sample((random.nextBoolean() && !erased.parameterType(0).isPrimitive() ? checked : erased).parameterType(0));
        String outcome;
        try {
            outcome = call(face.getMethods()[0], caller.getMethod("make").invoke(null), new Object[] {argument});
        } catch (InvocationTargetException failure) {
            outcome = failure.getCause().getClass().getName();
        }
        System.out.println(erased + " " + checked + " " + target + " " + argument + ": " + outcome);
    }

    private void concatenation() throws ReflectiveOperationException {
        Class<?>[] parameters = new Class<?>[random.nextInt(4)];
        Arrays.setAll(parameters, i -> anyType(false));
        StringBuilder recipe = new StringBuilder("\1".repeat(random.nextInt(10) == 0 ? random.nextInt(4) : parameters.length));
        for (int i = random.nextInt(4); i > 0; i--)
            recipe.insert(random.nextInt(recipe.length() + 1), "a\0\2\u00ff\u0100\ud800".charAt(random.nextInt(6)));
        Object[] constants = new Object[1 + (int) recipe.chars().filter(c -> c == 2).count() + (random.nextInt(20) == 0 ? 1 : 0)];
        Arrays.setAll(constants, i -> i == 0 ? recipe.toString() : List.of("", "\1", "\u20ac", 5).get(random.nextInt(4)));
        MethodType type = MethodType.methodType(near(String.class, true), parameters);
        Class<?> caller = define("C", 0, writer -> method(writer, "join", type, code -> code.visitInvokeDynamicInsn("any",
                type.descriptorString(), bootstrap("StringConcatFactory", "makeConcatWithConstants", String.class, Object[].class), constants)));
        Object[] arguments = Arrays.stream(parameters).map(RandomCallSites::sample).toArray();
        System.out.println(type + ": " + call(caller.getMethod("join", parameters), null, arguments));
    }

    /** The other kinds of spun class, for the verifier to see. */
    private static void others(long number) {
        record Mixed(long whole, double real, char letter, String text) {}
        Supplier<Mixed> make = (Supplier<Mixed> & Serializable) () -> new Mixed(number, 0.5, 'c', null);
        System.out.println(make.get() + " " + make.get().hashCode() + " " + make.get().equals(make.get()));
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        others(1L << 40);
        for (int i = Integer.getInteger("count", 400); i > 0; i--) {
            new RandomCallSites().lambda();
            new RandomCallSites().concatenation();
        }
    }
}
