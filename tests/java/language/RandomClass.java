import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * A random class that implements IntToLongFunction. It has a static field, an instance field and an array of each
 * primitive type, and methods that each call only earlier ones. One seed in four gives an old class file, with subroutines.
 */
final class RandomClass implements Opcodes {
    static final Type[] COMPUTED = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE};
    static final String STORED = "IJFDBCS";
    static final int ARRAY_LENGTH = 8;
    private static final int METHOD_COUNT = 14, KERNEL_COST = 1000;
    static final int[] ARRAY_CODES = {T_INT, T_LONG, T_FLOAT, T_DOUBLE, T_BYTE, T_CHAR, T_SHORT};

    record Callee(String name, Type type, int access, int cost) {}

    final Random random;
    final String name;
    final Type type;
    final boolean hasSubroutines;
    final List<Callee> callees = new ArrayList<>();
    private final ClassWriter writer;

    RandomClass(int seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        name = "Random" + seed;
        type = Type.getObjectType(name);
        hasSubroutines = seed % 4 == 1;
        writer = new ClassWriter(hasSubroutines ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES) {
            @Override
            protected String getCommonSuperClass(String first, String second) {
                return "java/lang/Object"; // different classes meet only in slots that are no longer used
            }
        };
    }

    byte[] generate() {
        writer.visit(hasSubroutines ? V1_5 : V11, ACC_PUBLIC, name, null, "java/lang/Object",
                     new String[] {"java/util/function/IntToLongFunction"});
        for (char stored : STORED.toCharArray()) {
            writer.visitField(ACC_STATIC, "static" + stored, "" + stored, null, null);
            writer.visitField(random.nextInt(5) == 0 ? ACC_VOLATILE : 0, "field" + stored, "" + stored, null, null);
            writer.visitField(ACC_STATIC, "array" + stored, "[" + stored, null, null);
        }
        writer.visitField(0, "next", type.getDescriptor(), null, null);
        writer.visitField(ACC_STATIC, "root", type.getDescriptor(), null, null);
        writer.visitField(ACC_STATIC, "kept", type.getDescriptor(), null, null);
        writer.visitField(ACC_STATIC, "keptBox", "Ljava/lang/Object;", null, null);
        writer.visitField(ACC_STATIC, "clock", "I", null, null);
        addInitializers();
        for (int i = 0; i < METHOD_COUNT; i++)
            addMethod("method" + i, i < METHOD_COUNT / 2 ? i / 3 : 1 + random.nextInt(8));
        for (int i = 0; i < 2; i++)
            new RandomKernel(random, addKernel("vectors" + i, "(II)J")).generate();
        for (int i = 0; i < 3; i++)
            new RandomObjects(this, addKernel("objects" + i, "(I)J")).generate();
        for (int i = 0; i < 4; i++)
            new RandomLoops(this, addKernel("loops" + i, "(I)J")).generate();
        new RandomMethod(this, writer, ACC_PUBLIC, "applyAsLong", Type.getMethodType("(I)J")).generateDriver();
        return writer.toByteArray();
    }

    private MethodVisitor addKernel(String methodName, String descriptor) {
        callees.add(new Callee(methodName, Type.getMethodType(descriptor), ACC_STATIC, KERNEL_COST));
        return writer.visitMethod(ACC_STATIC, methodName, descriptor, null, null);
    }

    private void addMethod(String methodName, int statements) {
        Type[] parameters = new Type[random.nextInt(5)];
        for (int i = 0; i < parameters.length; i++)
            parameters[i] = random.nextInt(6) == 0 ? type : pick(COMPUTED);
        Type methodType = Type.getMethodType(pick(COMPUTED), parameters);
        int access = pick(new Integer[] {ACC_STATIC, ACC_STATIC, ACC_PRIVATE, ACC_PUBLIC, ACC_SYNCHRONIZED});
        int cost = new RandomMethod(this, writer, access, methodName, methodType).generate(statements);
        callees.add(new Callee(methodName, methodType, access, cost));
    }

    private void addInitializers() {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETSTATIC, name, "root", type.getDescriptor());
        code.visitFieldInsn(PUTFIELD, name, "next", type.getDescriptor());
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        for (int i = 0; i < STORED.length(); i++) {
            code.visitIntInsn(BIPUSH, ARRAY_LENGTH);
            code.visitIntInsn(NEWARRAY, ARRAY_CODES[i]);
            code.visitFieldInsn(PUTSTATIC, name, "array" + STORED.charAt(i), "[" + STORED.charAt(i));
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }

    /** Advances a count that several methods share, and copies it to a variable. */
    void tick(MethodVisitor code, int slot) {
        code.visitFieldInsn(GETSTATIC, name, "clock", "I");
        code.visitInsn(ICONST_1);
        code.visitInsn(IADD);
        code.visitInsn(DUP);
        code.visitFieldInsn(PUTSTATIC, name, "clock", "I");
        code.visitVarInsn(ISTORE, slot);
    }

    <T> T pick(T[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}
