import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** A static method (II)J around a random loop over arrays, of the kind that a compiler may vectorise. */
final class RandomKernel implements Opcodes {
    private static final int LENGTH = 70;
    // Local variables.
    private static final int SEED = 0, LIMIT = 1, INDEX = 2, FIRST_ARRAY = 3, SUM = 5, INVARIANT = 7, DIGEST = 9;

    private final Random random;
    private final MethodVisitor code;
    private final int kind;
    private final Type element, type;

    RandomKernel(Random random, MethodVisitor code) {
        this.random = random;
        this.code = code;
        kind = random.nextInt(RandomClass.STORED.length());
        element = Type.getType(RandomClass.STORED.substring(kind, kind + 1));
        type = RandomClass.COMPUTED[kind < RandomClass.COMPUTED.length ? kind : 0];
    }

    void generate() {
        for (int array = FIRST_ARRAY; array < FIRST_ARRAY + 2; array++)
            createArray(array);
        if (random.nextInt(4) == 0) {
            code.visitVarInsn(ALOAD, FIRST_ARRAY);
            code.visitVarInsn(ASTORE, FIRST_ARRAY + 1);
        }
        for (int slot : new int[] {SUM, INVARIANT}) {
            code.visitVarInsn(ILOAD, SEED);
            RandomMethod.convert(code, Type.INT_TYPE, type);
            code.visitVarInsn(type.getOpcode(ISTORE), slot);
        }
        loop(true, () -> {
            for (int i = random.nextInt(2); i >= 0; i--)
                statement();
        });
        code.visitInsn(LCONST_0);
        code.visitVarInsn(LSTORE, DIGEST);
        code.visitVarInsn(type.getOpcode(ILOAD), SUM);
        RandomMethod.digest(code, type, DIGEST);
        loop(false, () -> {
            for (int array = FIRST_ARRAY; array < FIRST_ARRAY + 2; array++) {
                address(array);
                code.visitInsn(element.getOpcode(IALOAD));
                RandomMethod.digest(code, type, DIGEST);
            }
        });
        code.visitVarInsn(LLOAD, DIGEST);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
    }

    private void createArray(int array) {
        code.visitIntInsn(BIPUSH, LENGTH);
        code.visitIntInsn(NEWARRAY, RandomClass.ARRAY_CODES[kind]);
        code.visitVarInsn(ASTORE, array);
        loop(false, () -> {
            address(array);
            code.visitVarInsn(ILOAD, INDEX);
            code.visitVarInsn(ILOAD, SEED);
            code.visitInsn(IADD);
            code.visitLdcInsn(random.nextInt());
            code.visitInsn(IMUL);
            RandomMethod.convert(code, Type.INT_TYPE, type);
            code.visitInsn(element.getOpcode(IASTORE));
        });
    }

    /** A ragged loop starts late, and ends anywhere up to just beyond the arrays. */
    private void loop(boolean isRagged, Runnable body) {
        Label top = new Label(), end = new Label();
        code.visitInsn(ICONST_0 + (isRagged ? random.nextInt(3) : 0));
        code.visitVarInsn(ISTORE, INDEX);
        if (isRagged) {
            code.visitVarInsn(ILOAD, LIMIT);
            code.visitIntInsn(BIPUSH, LENGTH + 2);
            code.visitInsn(IREM);
            code.visitVarInsn(ISTORE, LIMIT);
        }
        code.visitLabel(top);
        code.visitVarInsn(ILOAD, INDEX);
        if (isRagged)
            code.visitVarInsn(ILOAD, LIMIT);
        else
            code.visitIntInsn(BIPUSH, LENGTH);
        code.visitJumpInsn(IF_ICMPGE, end);
        body.run();
        code.visitIincInsn(INDEX, 1);
        code.visitJumpInsn(GOTO, top);
        code.visitLabel(end);
    }

    private void address(int array) {
        code.visitVarInsn(ALOAD, array);
        code.visitVarInsn(ILOAD, INDEX);
    }

    /** Mostly at the counter, and otherwise near it, by a constant or by an amount that is not known. */
    private void nearbyAddress() {
        address(FIRST_ARRAY + random.nextInt(2));
        int form = random.nextInt(8);
        if (form == 0) {
            code.visitInsn(ICONST_0 + random.nextInt(6) - 1);
        } else if (form == 1) {
            code.visitVarInsn(ILOAD, SEED);
            code.visitIntInsn(BIPUSH, 9);
            code.visitInsn(IAND);
        }
        if (form <= 1)
            code.visitInsn(IADD);
    }

    private void extreme() {
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", random.nextBoolean() ? "min" : "max",
                Type.getMethodDescriptor(type, type, type), false);
    }

    private void statement() {
        if (random.nextInt(3) == 0) {
            code.visitVarInsn(type.getOpcode(ILOAD), SUM);
            expression(random.nextInt(2));
            if (random.nextInt(4) == 0)
                extreme();
            else
                code.visitInsn(type.getOpcode(random.nextInt(4) == 0 ? ISUB : IADD));
            code.visitVarInsn(type.getOpcode(ISTORE), SUM);
            return;
        }
        nearbyAddress();
        expression(1 + random.nextInt(2));
        code.visitInsn(element.getOpcode(IASTORE));
    }

    private void expression(int depth) {
        if (depth == 0 && random.nextInt(4) == 0) {
            code.visitVarInsn(type.getOpcode(ILOAD), INVARIANT);
        } else if (depth == 0 && random.nextInt(8) == 0) {
            code.visitVarInsn(ILOAD, INDEX);
            RandomMethod.convert(code, Type.INT_TYPE, type);
        } else if (depth == 0) {
            nearbyAddress();
            code.visitInsn(element.getOpcode(IALOAD));
        } else if (random.nextInt(8) == 0) {
            expression(depth - 1);
            expression(0);
            extreme();
        } else if (random.nextInt(8) == 0) {
            Type other = RandomClass.COMPUTED[random.nextInt(RandomClass.COMPUTED.length)];
            expression(depth - 1);
            RandomMethod.convert(code, type, other);
            RandomMethod.convert(code, other, type);
        } else {
            expression(depth - 1);
            operation(depth);
        }
    }

    private void operation(int depth) {
        int[] opcodes = {IADD, ISUB, IMUL, INEG, IDIV, IAND, IOR, IXOR, ISHL, ISHR, IUSHR, I2B, I2C, I2S};
        int opcode = opcodes[random.nextInt(type == Type.INT_TYPE ? 14 : type == Type.LONG_TYPE ? 11 : 5)];
        if (opcode >= ISHL && opcode <= IUSHR)
            code.visitIntInsn(BIPUSH, random.nextInt(random.nextBoolean() ? 9 : 70));
        else if (opcode != INEG && opcode < I2B)
            expression(random.nextInt(depth));
        code.visitInsn(type.getOpcode(opcode));
    }
}
