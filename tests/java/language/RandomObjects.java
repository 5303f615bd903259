import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * A random method of a RandomClass that tempts escape analysis. A few variables take new objects and boxes, alias each
 * other, meet at merges, and now and then escape or are compared. Some branches are first taken after it has been
 * compiled, and some loops have a second entrance.
 */
final class RandomObjects implements Opcodes {
    private static final int SEED = 0, SUM = 1, FIRST_OBJECT = 3, OBJECTS = 3, FIRST_BOX = FIRST_OBJECT + OBJECTS, BOXES = 2;
    private static final String OBJECT = "Ljava/lang/Object;";

    private final RandomClass owner;
    private final MethodVisitor code;
    private final boolean boxesLongs;
    private final String box;

    RandomObjects(RandomClass owner, MethodVisitor code) {
        this.owner = owner;
        this.code = code;
        boxesLongs = below(3) == 0;
        box = boxesLongs ? "java/lang/Long" : "java/lang/Integer";
    }

    void generate() {
        owner.tick(code, SEED);
        code.visitInsn(LCONST_0);
        code.visitVarInsn(LSTORE, SUM);
        for (int slot = FIRST_OBJECT; slot < FIRST_BOX + BOXES; slot++)
            renew(slot);
        for (int i = 3 + below(5); i > 0; i--)
            statement(3);
        for (int i = below(4); i > 0; i--)
            observe();
        code.visitVarInsn(LLOAD, SUM);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
    }

    private int below(int limit) {
        return owner.random.nextInt(limit);
    }

    private int anyObject() {
        return FIRST_OBJECT + below(OBJECTS);
    }

    private int anyVariable() {
        return FIRST_OBJECT + below(OBJECTS + BOXES);
    }

    private int anotherLike(int slot) {
        return slot < FIRST_BOX ? anyObject() : FIRST_BOX + below(BOXES);
    }

    private void statement(int depth) {
        switch (below(depth > 0 ? 14 : 8)) {
            case 0, 1, 2 -> renew(anyVariable());
            case 3 -> alias(anyVariable());
            case 4 -> update(anyObject());
            case 5, 6 -> observe();
            case 7 -> link();
            case 8, 9 -> sometimes(3, () -> block(depth), () -> block(depth));
            case 10 -> sometimes(7, () -> escape(anyVariable()), () -> {});
            case 11 -> late(this::observeAll);
            default -> loop(depth);
        }
    }

    private void block(int depth) {
        for (int i = below(3); i >= 0; i--)
            statement(depth - 1);
    }

    /** Pushes a changing int, half of whose values have a cached box. */
    private void number() {
        code.visitVarInsn(LLOAD, SUM);
        code.visitInsn(L2I);
        code.visitVarInsn(ILOAD, SEED);
        code.visitLdcInsn(owner.random.nextInt() | 1);
        code.visitInsn(IMUL);
        code.visitInsn(IXOR);
        code.visitIntInsn(BIPUSH, 23);
        code.visitInsn(ISHR);
    }

    private void renew(int slot) {
        if (slot < FIRST_BOX) {
            code.visitTypeInsn(NEW, owner.name);
            code.visitInsn(DUP);
            code.visitMethodInsn(INVOKESPECIAL, owner.name, "<init>", "()V", false);
            code.visitVarInsn(ASTORE, slot);
            update(slot);
            return;
        }
        number();
        if (boxesLongs)
            code.visitInsn(I2L);
        code.visitMethodInsn(INVOKESTATIC, box, "valueOf", (boxesLongs ? "(J)L" : "(I)L") + box + ";", false);
        code.visitVarInsn(ASTORE, slot);
    }

    private void alias(int slot) {
        code.visitVarInsn(ALOAD, anotherLike(slot));
        code.visitVarInsn(ASTORE, slot);
    }

    private void field(int opcode) {
        String type = owner.pick(new String[] {"I", "I", "B"});
        code.visitFieldInsn(opcode, owner.name, "field" + type, type);
    }

    private void update(int slot) {
        code.visitVarInsn(ALOAD, slot);
        number();
        field(PUTFIELD);
    }

    private void link() {
        int holder = anyObject();
        code.visitVarInsn(ALOAD, holder);
        code.visitVarInsn(ALOAD, anyObject());
        code.visitFieldInsn(PUTFIELD, owner.name, "next", owner.type.getDescriptor());
        code.visitVarInsn(ALOAD, holder);
        code.visitFieldInsn(GETFIELD, owner.name, "next", owner.type.getDescriptor());
        code.visitVarInsn(ASTORE, anyObject());
    }

    private void keptLike(int opcode, int slot) {
        code.visitFieldInsn(opcode, owner.name, slot < FIRST_BOX ? "kept" : "keptBox",
                            slot < FIRST_BOX ? owner.type.getDescriptor() : OBJECT);
    }

    /** What escaped before is read, to see that it was whole. */
    private void escape(int slot) {
        Label none = new Label();
        keptLike(GETSTATIC, FIRST_OBJECT);
        code.visitJumpInsn(IFNULL, none);
        keptLike(GETSTATIC, FIRST_OBJECT);
        field(GETFIELD);
        RandomMethod.digest(code, Type.INT_TYPE, SUM);
        code.visitLabel(none);
        code.visitVarInsn(ALOAD, slot);
        keptLike(PUTSTATIC, slot);
    }

    private void read(int slot) {
        code.visitVarInsn(ALOAD, slot);
        if (slot < FIRST_BOX)
            field(GETFIELD);
        else
            code.visitMethodInsn(INVOKEVIRTUAL, box, "intValue", "()I", false);
        RandomMethod.digest(code, Type.INT_TYPE, SUM);
    }

    private void compare(int slot, boolean withVariable) {
        Label differs = new Label();
        code.visitVarInsn(ALOAD, slot);
        if (withVariable)
            code.visitVarInsn(ALOAD, anotherLike(slot));
        else
            keptLike(GETSTATIC, slot);
        code.visitJumpInsn(IF_ACMPNE, differs);
        code.visitInsn(ICONST_1);
        RandomMethod.digest(code, Type.INT_TYPE, SUM);
        code.visitLabel(differs);
    }

    private void observe() {
        if (below(4) == 0)
            compare(anyVariable(), below(3) == 0);
        else
            read(anyVariable());
    }

    private void observeAll() {
        for (int i = 0; i < 3; i++) {
            int slot = anyVariable();
            compare(slot, below(3) != 0);
            update(anyObject());
            read(slot);
        }
    }

    private void unless(int mask, Label target) {
        number();
        code.visitIntInsn(BIPUSH, mask);
        code.visitInsn(IAND);
        code.visitJumpInsn(IFNE, target);
    }

    private void sometimes(int mask, Runnable taken, Runnable otherwise) {
        Label second = new Label(), end = new Label();
        unless(mask, second);
        taken.run();
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(second);
        otherwise.run();
        code.visitLabel(end);
    }

    private void late(Runnable body) {
        Label end = new Label();
        code.visitVarInsn(ILOAD, SEED);
        code.visitIntInsn(SIPUSH, 3000 + below(9000));
        code.visitJumpInsn(IF_ICMPLT, end);
        body.run();
        code.visitLabel(end);
    }

    private void loop(int depth) {
        Label top = new Label(), middle = new Label();
        int counter = FIRST_BOX + BOXES + depth;
        code.visitInsn(ICONST_3);
        code.visitVarInsn(ISTORE, counter);
        if (below(3) == 0)
            unless(1, middle);
        code.visitLabel(top);
        block(depth);
        code.visitLabel(middle);
        statement(depth - 1);
        code.visitIincInsn(counter, -1);
        code.visitVarInsn(ILOAD, counter);
        code.visitJumpInsn(IFGT, top);
    }
}
