import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * A random method of a RandomClass that tempts the compiler to move checks and loads out of loops. For a long while all
 * goes well. Then now and again a start, a limit or an offset is too large, or an object is null or of another class.
 */
final class RandomLoops implements Opcodes {
    private static final int CLOCK = 0, SUM = 1, ARRAY = 3, OTHER_ARRAY = 4, THING = 5, HOLDER = 6, OFFSET = 7, FIRST_COUNTER = 8;
    private static final int LENGTH = 28, MARGIN = 4;
    private static final Integer[] SURPRISES = {1, -1, 2, 3, -3, 4, -4, 5, -5, 30, -30, 1 << 30, Integer.MAX_VALUE - 24,
                                                Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE - 4};

    private final RandomClass owner;
    private final MethodVisitor code;

    RandomLoops(RandomClass owner, MethodVisitor code) {
        this.owner = owner;
        this.code = code;
    }

    void generate() {
        owner.tick(code, CLOCK);
        code.visitInsn(LCONST_0);
        code.visitVarInsn(LSTORE, SUM);
        declareVariables();
        Label start = new Label(), end = new Label(), caught = new Label(), after = new Label();
        code.visitTryCatchBlock(start, end, caught, "java/lang/RuntimeException");
        code.visitLabel(start);
        loop(FIRST_COUNTER, below(4) == 0);
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(caught);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Object", "getClass", "()Ljava/lang/Class;", false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "getName", "()Ljava/lang/String;", false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
        digest();
        code.visitLabel(after);
        code.visitVarInsn(ALOAD, ARRAY);
        code.visitMethodInsn(INVOKESTATIC, "java/util/Arrays", "hashCode", "([I)I", false);
        digest();
        code.visitVarInsn(LLOAD, SUM);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
    }

    private int below(int limit) {
        return owner.random.nextInt(limit);
    }

    private void digest() {
        RandomMethod.digest(code, Type.INT_TYPE, SUM);
    }

    /** Runs `odd` in place of `usual` in some of the later calls, if at all. */
    private void seldom(Runnable usual, Runnable odd) {
        Label otherwise = new Label(), end = new Label();
        if (below(3) == 0) {
            code.visitFieldInsn(GETSTATIC, owner.name, "clock", "I");
            code.visitIntInsn(BIPUSH, 7 + below(30));
            code.visitInsn(IREM);
            code.visitJumpInsn(IFNE, otherwise);
            code.visitVarInsn(ILOAD, CLOCK);
            code.visitIntInsn(SIPUSH, 3000 + below(6000));
            code.visitJumpInsn(IF_ICMPLT, otherwise);
            odd.run();
            code.visitJumpInsn(GOTO, end);
        }
        code.visitLabel(otherwise);
        usual.run();
        code.visitLabel(end);
    }

    /** Pushes the number, to which a surprise is added in some of the later calls. That takes no branch. */
    private void number(int usual) {
        code.visitLdcInsn(usual);
        if (below(3) == 0)
            return;
        code.visitVarInsn(ILOAD, CLOCK);
        code.visitIntInsn(SIPUSH, 3000 + below(6000));
        code.visitInsn(IDIV);
        code.visitVarInsn(ILOAD, CLOCK);
        code.visitInsn(ICONST_1 + below(5));
        code.visitInsn(ISHR);
        code.visitInsn(IAND);
        code.visitInsn(ICONST_1);
        code.visitInsn(IAND);
        code.visitLdcInsn(owner.pick(SURPRISES));
        code.visitInsn(IMUL);
        code.visitInsn(IADD);
    }

    private void newArray() {
        code.visitIntInsn(BIPUSH, LENGTH);
        code.visitIntInsn(NEWARRAY, T_INT);
    }

    private void root() {
        code.visitFieldInsn(GETSTATIC, owner.name, "root", owner.type.getDescriptor());
    }

    private void declareVariables() {
        newArray();
        code.visitVarInsn(ASTORE, ARRAY);
        seldom(this::newArray, below(2) == 0 ? () -> code.visitInsn(ACONST_NULL) : () -> code.visitVarInsn(ALOAD, ARRAY));
        code.visitVarInsn(ASTORE, OTHER_ARRAY);
        root();
        code.visitVarInsn(ASTORE, THING);
        seldom(() -> {}, () -> {
            code.visitLdcInsn("text");
            code.visitVarInsn(ASTORE, THING);
        });
        seldom(this::root, () -> code.visitInsn(ACONST_NULL));
        code.visitVarInsn(ASTORE, HOLDER);
        number(below(2));
        code.visitVarInsn(ISTORE, OFFSET);
    }

    /** Every round touches the array, so a wild limit soon ends in an exception. */
    private void loop(int counter, boolean hasInnerLoop) {
        Label top = new Label(), end = new Label();
        int limit = counter + 1, step = owner.pick(new Integer[] {1, 1, 1, -1, -1, 2, -2});
        number(step > 0 ? MARGIN - 1 : LENGTH - MARGIN);
        code.visitVarInsn(ISTORE, counter);
        number(step > 0 ? LENGTH - MARGIN : MARGIN - 1);
        code.visitVarInsn(ISTORE, limit);
        code.visitLabel(top);
        code.visitVarInsn(ILOAD, counter);
        code.visitVarInsn(ILOAD, limit);
        code.visitJumpInsn(step > 0 ? IF_ICMPGE + below(2) : below(2) == 0 ? IF_ICMPLE : IF_ICMPLT, end);
        access(counter, true);
        for (int i = below(3); i > 0; i--)
            statement(counter, end);
        if (hasInnerLoop)
            loop(counter + 2, false);
        code.visitIincInsn(counter, step);
        code.visitJumpInsn(GOTO, top);
        code.visitLabel(end);
    }

    private void index(int counter, boolean followsCounter) {
        code.visitVarInsn(ILOAD, followsCounter ? counter : OFFSET);
        if (followsCounter && below(3) == 0) {
            code.visitVarInsn(ILOAD, OFFSET);
            code.visitInsn(below(2) == 0 ? IADD : ISUB);
        }
        code.visitIntInsn(BIPUSH, followsCounter ? below(5) - 2 : below(LENGTH - 1));
        code.visitInsn(IADD);
    }

    private void access(int counter, boolean followsCounter) {
        code.visitVarInsn(ALOAD, below(2) == 0 ? ARRAY : OTHER_ARRAY);
        index(counter, followsCounter);
        if (below(3) == 0) {
            code.visitInsn(IALOAD);
            digest();
            return;
        }
        code.visitInsn(DUP2);
        code.visitInsn(IALOAD);
        code.visitVarInsn(ILOAD, counter);
        code.visitInsn(IADD);
        code.visitInsn(IASTORE);
    }

    private void useField(int counter, int slot) {
        code.visitVarInsn(ALOAD, slot);
        code.visitTypeInsn(CHECKCAST, owner.name);
        if (below(2) == 0) {
            code.visitInsn(DUP);
            code.visitInsn(DUP);
            code.visitFieldInsn(GETFIELD, owner.name, "fieldI", "I");
            code.visitVarInsn(ILOAD, counter);
            code.visitInsn(IXOR);
            code.visitFieldInsn(PUTFIELD, owner.name, "fieldI", "I");
        }
        code.visitFieldInsn(GETFIELD, owner.name, "next", owner.type.getDescriptor());
        code.visitFieldInsn(GETFIELD, owner.name, "fieldI", "I");
        digest();
    }

    private void skipSometimes(int counter, Label target) {
        switch (below(4)) {
            case 0 -> {
                code.visitVarInsn(ALOAD, THING);
                code.visitTypeInsn(INSTANCEOF, owner.name);
                code.visitJumpInsn(IFEQ, target);
            }
            case 1 -> {
                code.visitVarInsn(ALOAD, below(2) == 0 ? HOLDER : OTHER_ARRAY);
                code.visitJumpInsn(IFNULL, target);
            }
            case 2 -> {
                code.visitVarInsn(ILOAD, counter);
                number(below(LENGTH));
                code.visitJumpInsn(IF_ICMPLT + below(4), target);
            }
            default -> {
                code.visitVarInsn(ILOAD, below(2) == 0 ? counter : CLOCK);
                code.visitInsn(ICONST_3);
                code.visitInsn(IAND);
                code.visitJumpInsn(IFEQ, target);
            }
        }
    }

    private void statement(int counter, Label exit) {
        Label skipped = new Label();
        if (below(2) == 0)
            skipSometimes(counter, below(5) == 0 ? exit : skipped);
        if (below(3) == 0)
            useField(counter, below(2) == 0 ? THING : HOLDER);
        else
            access(counter, below(2) == 0);
        code.visitLabel(skipped);
    }
}
