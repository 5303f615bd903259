import java.util.ArrayList;
import java.util.List;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/**
 * The random body of a method of a RandomClass. Besides what javac emits, it shuffles operands and runs whole
 * statements, loops included, while others wait on the stack.
 */
final class RandomMethod implements Opcodes {
    private static final Type INT = Type.INT_TYPE, LONG = Type.LONG_TYPE;
    private static final int CALL_BUDGET = 400, LOOP_ROUNDS = 3;
    private static final Long[] INTEGERS = {0L, 1L, -1L, 2L, 3L, 5L, 7L, 8L, -8L, 31L, 32L, 63L, 255L, -129L, 32767L,
                                            65536L, 1000003L, 0x7fffffffL, -0x80000000L, 0xffffffffL, 1L << 32,
                                            Long.MAX_VALUE, Long.MIN_VALUE, 0x123456789abcdefL};
    private static final Double[] REALS = {0.0, -0.0, 1.0, 2.0, -1.5, 0.1, 3.0, 100.25, -7.0, 1e10, 1e-320, 1e300,
                                           Double.NaN, Double.NEGATIVE_INFINITY};
    private static final String[] REAL_FUNCTIONS = {"floor", "ceil", "sqrt", "abs"};
    private static final String[] BIT_COUNTS = {"bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros"};
    private static final String[] CAUGHT = {"ArithmeticException", "NullPointerException", "IndexOutOfBoundsException",
                                            "RuntimeException"};

    private record Local(int slot, Type type) {}

    private final RandomClass owner;
    private final MethodVisitor code;
    private final Type result;
    private final List<Local> locals = new ArrayList<>();
    private final List<Runnable> handlers = new ArrayList<>();
    private int lockDepth;
    private int nextSlot, cost, repetitions = 1;

    RandomMethod(RandomClass owner, ClassWriter writer, int access, String name, Type type) {
        this.owner = owner;
        code = writer.visitMethod(access, name, type.getDescriptor(), null, null);
        result = type.getReturnType();
        if ((access & ACC_STATIC) == 0)
            declare(owner.type);
        for (Type parameter : type.getArgumentTypes())
            declare(parameter);
    }

    /** Returns a rough count of the steps that one call takes. */
    int generate(int statements) {
        for (int i = 0; i < statements; i++) {
            declareWithValue();
            statement(below(4) == 0 ? 3 : 2, true);
        }
        expression(result, statements == 0 ? 1 : 3);
        code.visitInsn(result.getOpcode(IRETURN));
        finish();
        return cost;
    }

    /** Refreshes the shared state, so that it does not all decay to NaN, and sums what every method gives. */
    void generateDriver() {
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(DUP);
        code.visitInsn(DUP);
        code.visitFieldInsn(PUTFIELD, owner.name, "next", owner.type.getDescriptor());
        code.visitFieldInsn(PUTSTATIC, owner.name, "root", owner.type.getDescriptor());
        for (char stored : RandomClass.STORED.toCharArray()) {
            Type type = Type.getType("" + stored);
            code.visitVarInsn(ILOAD, 1);
            convert(code, INT, type.getSort() < Type.INT ? INT : type);
            code.visitFieldInsn(PUTSTATIC, owner.name, "static" + stored, "" + stored);
        }
        code.visitInsn(LCONST_0);
        int sum = nextSlot;
        nextSlot += 2;
        code.visitVarInsn(LSTORE, sum);
        for (RandomClass.Callee callee : owner.callees)
            guard("RuntimeException", () -> {
                call(callee, below(2));
                digest(code, callee.type().getReturnType(), sum);
            }, () -> {
                code.visitInsn(ICONST_1);
                digest(code, INT, sum);
            });
        code.visitVarInsn(LLOAD, sum);
        code.visitInsn(LRETURN);
        finish();
    }

    static void digest(MethodVisitor code, Type type, int sum) {
        if (type.getSort() == Type.FLOAT || type.getSort() == Type.DOUBLE) {
            convert(code, type, Type.DOUBLE_TYPE);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Double", "doubleToLongBits", "(D)J", false);
        } else {
            convert(code, type, LONG);
        }
        code.visitVarInsn(LLOAD, sum);
        code.visitLdcInsn(31L);
        code.visitInsn(LMUL);
        code.visitInsn(LADD);
        code.visitVarInsn(LSTORE, sum);
    }

    private int below(int limit) {
        return owner.random.nextInt(limit);
    }

    private Type anyType() {
        return below(2) == 0 ? INT : owner.pick(RandomClass.COMPUTED);
    }

    private Local declare(Type type) {
        Local local = new Local(nextSlot, type);
        nextSlot += type.getSize();
        locals.add(local);
        return local;
    }

    private void declareWithValue() {
        Type type = below(4) == 0 ? owner.type : anyType();
        if (type == owner.type && below(2) == 0)
            construct(1);
        else
            expression(type, 1);
        store(declare(type));
    }

    private Local local(Type type) {
        Local[] candidates = locals.stream().filter(local -> local.type.equals(type)).toArray(Local[]::new);
        return candidates.length == 0 ? null : owner.pick(candidates);
    }

    private void store(Local local) {
        code.visitVarInsn(local.type.getOpcode(ISTORE), local.slot);
    }

    /** Handlers start with an empty stack, so they are made only where it is empty. */
    private void statement(int depth, boolean isStackEmpty) {
        Runnable block = () -> block(depth - 1, isStackEmpty);
        switch (below(depth <= 0 ? 4 : isStackEmpty ? 14 : 9)) {
            case 0, 1 -> assign(below(8) == 0 ? owner.type : anyType(), depth + 1, false);
            case 2 -> increment();
            case 3 -> storeInHeap(anyType(), depth + 1, false);
            case 4, 5 -> choose(depth, block, block);
            case 6 -> loop(block);
            case 7 -> select(depth, block);
            case 8 -> sweep(depth, block);
            case 9, 10 -> guard(owner.pick(CAUGHT), block, block);
            case 11 -> subroutine(depth);
            case 12 -> lock(block);
            default -> choose(depth, () -> {}, this::leave);
        }
    }

    /** Its variables go out of scope at its end, and their slots are used again for other types. */
    private void block(int depth, boolean isStackEmpty) {
        int count = locals.size(), slot = nextSlot;
        if (below(3) == 0)
            declareWithValue();
        for (int i = below(2); i >= 0; i--)
            statement(depth, isStackEmpty);
        locals.subList(count, locals.size()).clear();
        nextSlot = slot;
    }

    private void leave() {
        if (lockDepth > 0)
            return;
        expression(result, 1);
        code.visitInsn(result.getOpcode(IRETURN));
    }

    private void increment() {
        Local local = local(INT);
        if (local != null)
            code.visitIincInsn(local.slot, below(2) == 0 ? 1 : (short) (long) owner.pick(INTEGERS));
    }

    private void assign(Type type, int depth, boolean keepsValue) {
        expression(type, depth);
        if (keepsValue)
            code.visitInsn(type.getSize() == 2 ? DUP2 : DUP);
        consume(type);
    }

    private void choose(int depth, Runnable taken, Runnable otherwise) {
        Label second = new Label(), end = new Label();
        branch(depth, second);
        taken.run();
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(second);
        otherwise.run();
        code.visitLabel(end);
    }

    private void branch(int depth, Label target) {
        Type type = below(8) == 0 ? owner.type : anyType();
        expression(type, depth - 1);
        boolean isUnary = (type == INT || type == owner.type) && below(3) == 0;
        if (!isUnary)
            expression(type, depth - 1);
        if (type == owner.type) {
            code.visitJumpInsn((isUnary ? IFNULL : IF_ACMPEQ) + below(2), target);
        } else {
            if (type != INT)
                code.visitInsn(type == LONG ? LCMP : (type.getSize() == 1 ? FCMPL : DCMPL) + below(2));
            code.visitJumpInsn((type == INT && !isUnary ? IF_ICMPEQ : IFEQ) + below(6), target);
        }
        if (below(5) == 0)
            branch(depth - 1, target);
    }

    /** The test comes first, as javac puts it, or last. */
    private void loop(Runnable body) {
        Label top = new Label(), end = new Label();
        int counter = nextSlot++;
        boolean testsFirst = below(2) == 0;
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, counter);
        code.visitLabel(top);
        if (testsFirst)
            testCounter(counter, IF_ICMPGE, end);
        repeat(body);
        code.visitIincInsn(counter, 1);
        if (testsFirst)
            code.visitJumpInsn(GOTO, top);
        else
            testCounter(counter, IF_ICMPLT, top);
        code.visitLabel(end);
    }

    private void testCounter(int counter, int opcode, Label target) {
        code.visitVarInsn(ILOAD, counter);
        code.visitInsn(ICONST_0 + LOOP_ROUNDS);
        code.visitJumpInsn(opcode, target);
    }

    private void select(int depth, Runnable block) {
        Label[] cases = {new Label(), new Label(), new Label()};
        Label end = new Label();
        expression(INT, depth - 1);
        code.visitInsn(ICONST_4);
        code.visitInsn(IREM);
        if (below(2) == 0)
            code.visitTableSwitchInsn(-1, 1, end, cases);
        else
            code.visitLookupSwitchInsn(end, new int[] {-3, 0, 2}, cases);
        for (Label label : cases) {
            code.visitLabel(label);
            block.run();
            if (below(3) != 0)
                code.visitJumpInsn(GOTO, end);
        }
        code.visitLabel(end);
    }

    private void guard(String exception, Runnable body, Runnable handler) {
        Label start = new Label(), stop = new Label(), caught = new Label(), end = new Label();
        code.visitLabel(start);
        code.visitInsn(NOP);
        body.run();
        code.visitLabel(stop);
        handlers.add(() -> code.visitTryCatchBlock(start, stop, caught, "java/lang/" + exception));
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(caught);
        code.visitInsn(POP);
        handler.run();
        code.visitLabel(end);
    }

    /** With the handler that javac adds. */
    private void lock(Runnable body) {
        Label start = new Label(), stop = new Label(), caught = new Label(), end = new Label();
        int slot = nextSlot++;
        reference(2);
        code.visitInsn(DUP);
        code.visitVarInsn(ASTORE, slot);
        code.visitInsn(MONITORENTER);
        code.visitLabel(start);
        lockDepth++;
        body.run();
        lockDepth--;
        unlock(slot);
        code.visitLabel(stop);
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(caught);
        unlock(slot);
        code.visitInsn(ATHROW);
        code.visitLabel(end);
        handlers.add(() -> code.visitTryCatchBlock(start, stop, caught, null));
    }

    private void unlock(int slot) {
        code.visitVarInsn(ALOAD, slot);
        code.visitInsn(MONITOREXIT);
    }

    /** A counted loop over an array, which may run off either end. */
    private void sweep(int depth, Runnable body) {
        Type type = anyType();
        Label top = new Label(), end = new Label();
        int array = nextSlot++, index = nextSlot++, limit = nextSlot++, step = owner.pick(new Integer[] {1, 1, 2, -1});
        if (below(2) == 0) {
            code.visitFieldInsn(GETSTATIC, owner.name, "array" + type, "[" + type);
        } else {
            code.visitInsn(ICONST_2 + below(4));
            code.visitIntInsn(NEWARRAY, RandomClass.ARRAY_CODES[RandomClass.STORED.indexOf(type.getDescriptor())]);
        }
        code.visitVarInsn(ASTORE, array);
        for (int slot : new int[] {step > 0 ? index : limit, step > 0 ? limit : index}) {
            boolean isUpper = slot == limit == step > 0;
            if (isUpper && below(2) == 0) {
                code.visitVarInsn(ALOAD, array);
                code.visitInsn(ARRAYLENGTH);
            } else {
                expression(INT, depth - 1);
                code.visitInsn(isUpper ? ICONST_5 : ICONST_2);
                code.visitInsn(isUpper || below(4) == 0 ? IREM : IAND);
            }
            code.visitVarInsn(ISTORE, slot);
        }
        code.visitLabel(top);
        code.visitVarInsn(ILOAD, index);
        code.visitVarInsn(ILOAD, limit);
        code.visitJumpInsn(step > 0 ? IF_ICMPGE : IF_ICMPLE, end);
        repeat(() -> {
            code.visitVarInsn(ALOAD, array);
            code.visitVarInsn(ILOAD, index);
            code.visitInsn(step < 0 ? ICONST_M1 : below(6) == 0 ? ICONST_1 : ICONST_0);
            code.visitInsn(IADD);
            code.visitInsn(DUP2);
            code.visitInsn(type.getOpcode(IALOAD));
            arithmetic(type, depth);
            code.visitInsn(type.getSize() == 1 ? DUP_X2 : DUP2_X2);
            code.visitInsn(type.getOpcode(IASTORE));
            consume(type);
            body.run();
        });
        code.visitIincInsn(index, step);
        code.visitJumpInsn(GOTO, top);
        code.visitLabel(end);
    }

    private void repeat(Runnable body) {
        repetitions *= LOOP_ROUNDS;
        body.run();
        repetitions /= LOOP_ROUNDS;
    }

    /** A new object, often with a number and a link to another. */
    private void construct(int depth) {
        code.visitTypeInsn(NEW, owner.name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, owner.name, "<init>", "()V", false);
        for (int i = below(3); i > 0; i--) {
            Type type = below(3) == 0 ? owner.type : anyType();
            code.visitInsn(DUP);
            expression(type, depth - 1);
            code.visitFieldInsn(PUTFIELD, owner.name, type == owner.type ? "next" : "field" + type, type.getDescriptor());
        }
    }

    /** Methods that a JVM may treat specially. The operand is on the stack. */
    private void library(Type type, int depth) {
        String box = "java/lang/" + switch (type.getSort()) {
            case Type.INT -> "Integer";
            case Type.LONG -> "Long";
            case Type.FLOAT -> "Float";
            default -> "Double";
        };
        if (type == Type.DOUBLE_TYPE && below(2) == 0) {
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", owner.pick(REAL_FUNCTIONS), "(D)D", false);
        } else if ((type == INT || type == LONG) && below(2) == 0) {
            code.visitMethodInsn(INVOKESTATIC, box, owner.pick(BIT_COUNTS), "(" + type + ")I", false);
            convert(code, INT, type);
        } else if (below(2) == 0) {
            code.visitMethodInsn(INVOKESTATIC, box, "valueOf", "(" + type + ")L" + box + ";", false);
            code.visitMethodInsn(INVOKEVIRTUAL, box, type.getClassName() + "Value", "()" + type, false);
        } else {
            expression(type, depth - 1);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", below(2) == 0 ? "min" : "max", "(" + type + type + ")" + type, false);
        }
    }

    private void consume(Type type) {
        Local local = local(type);
        if (local != null)
            store(local);
        else
            code.visitInsn(type.getSize() == 2 ? POP2 : POP);
    }

    /** Inner handlers were finished first, and so come first in the table. */
    private void finish() {
        handlers.forEach(Runnable::run);
        code.visitMaxs(0, 0);
    }

    private void subroutine(int depth) {
        if (!owner.hasSubroutines)
            return;
        Label start = new Label(), end = new Label();
        int address = nextSlot++;
        code.visitJumpInsn(JSR, start);
        statement(0, true);
        code.visitJumpInsn(JSR, start);
        code.visitJumpInsn(GOTO, end);
        code.visitLabel(start);
        code.visitVarInsn(ASTORE, address);
        block(depth - 1, false);
        code.visitVarInsn(RET, address);
        code.visitLabel(end);
    }

    private void expression(Type type, int depth) {
        cost += repetitions;
        if (type.getSort() == Type.OBJECT) {
            reference(depth);
            return;
        }
        Runnable operand = () -> expression(type, depth - 1);
        switch (below(depth <= 0 ? 4 : 19)) {
            case 0 -> constant(type);
            case 1, 2, 3 -> variable(type);
            case 4, 5, 6, 7 -> {
                operand.run();
                arithmetic(type, depth);
            }
            case 8 -> {
                Type other = anyType();
                expression(other, depth - 1);
                convert(code, other, type);
            }
            case 9 -> {
                operand.run();
                code.visitInsn(type == INT && below(2) == 0 ? I2B + below(3) : type.getOpcode(INEG));
            }
            case 10 -> choose(depth, operand, operand);
            case 11 -> assign(type, depth - 1, true);
            case 12 -> storeInHeap(type, depth - 1, true);
            case 13 -> access(type, depth - 1, true, addressSize -> {});
            case 14 -> shuffle(type, depth);
            case 15 -> {
                operand.run();
                block(depth - 2, false);
            }
            case 16 -> {
                operand.run();
                library(type, depth);
            }
            default -> callAny(type, depth);
        }
    }

    private void reference(int depth) {
        Local local = local(owner.type);
        int choice = below(depth < 0 ? 20 : depth == 0 ? 22 : 32);
        if (choice == 0 && below(4) == 0) {
            code.visitInsn(ACONST_NULL);
        } else if (choice < 15 && local != null) {
            code.visitVarInsn(ALOAD, local.slot);
        } else if (choice < 20) {
            code.visitFieldInsn(GETSTATIC, owner.name, "root", owner.type.getDescriptor());
        } else if (choice < 25) {
            construct(depth);
        } else if (choice < 27) {
            choose(depth, () -> reference(depth - 1), () -> reference(depth - 1));
        } else if (choice < 30) {
            reference(depth - 1);
            code.visitFieldInsn(GETFIELD, owner.name, "next", owner.type.getDescriptor());
        } else {
            assign(owner.type, depth - 1, true);
            code.visitTypeInsn(CHECKCAST, owner.name);
        }
    }

    private void constant(Type type) {
        long integer = owner.pick(INTEGERS);
        double real = owner.pick(REALS);
        switch (type.getSort()) {
            case Type.LONG -> code.visitLdcInsn(integer);
            case Type.FLOAT -> code.visitLdcInsn((float) real);
            case Type.DOUBLE -> code.visitLdcInsn(real);
            default -> {
                if (integer == (short) integer)
                    code.visitIntInsn(SIPUSH, (int) integer);
                else
                    code.visitLdcInsn((int) integer);
            }
        }
    }

    private void variable(Type type) {
        Local local = local(type);
        if (local == null)
            code.visitFieldInsn(GETSTATIC, owner.name, "static" + type, type.getDescriptor());
        else
            code.visitVarInsn(type.getOpcode(ILOAD), local.slot);
        if (below(8) == 0)
            increment();
    }

    /** The left operand is on the stack. */
    private void arithmetic(Type type, int depth) {
        Integer[] real = {IADD, IADD, ISUB, ISUB, IMUL, IDIV, IREM};
        Integer[] integral = {IADD, IADD, IADD, ISUB, IMUL, IMUL, IDIV, IREM, IAND, IOR, IXOR, IXOR, ISHL, ISHR, IUSHR};
        int opcode = owner.pick(type == INT || type == LONG ? integral : real);
        Type right = opcode >= ISHL && opcode <= IUSHR ? INT : type;
        if (below(3) == 0)
            constant(right);
        else
            expression(right, depth - 1);
        code.visitInsn(type.getOpcode(opcode));
    }

    static void convert(MethodVisitor code, Type from, Type to) {
        List<Type> order = List.of(RandomClass.COMPUTED);
        int source = order.indexOf(from), target = order.indexOf(to);
        if (source != target)
            code.visitInsn(I2L + 3 * source + (target > source ? target - 1 : target));
    }

    /** Copies a value below another of any size, or swaps the two, and then combines them. */
    private void shuffle(Type type, int depth) {
        Type top = anyType();
        expression(type, depth - 1);
        expression(top, depth - 1);
        if (type.getSize() + top.getSize() == 2 && below(2) == 0) {
            code.visitInsn(SWAP);
        } else {
            code.visitInsn((top.getSize() == 1 ? DUP : DUP2) + type.getSize());
            convert(code, top, type);
            code.visitInsn(type.getOpcode(ISUB));
        }
        convert(code, type, top);
        code.visitInsn(top.getOpcode(ISUB));
        convert(code, top, type);
    }

    private void storeInHeap(Type type, int depth, boolean keepsValue) {
        access(type, depth, false, addressSize -> {
            expression(type, depth);
            if (keepsValue)
                code.visitInsn((type.getSize() == 1 ? DUP : DUP2) + addressSize);
        });
    }

    /** A load or a store. `value` is told how many slots the address takes. */
    private void access(Type type, int depth, boolean isLoad, java.util.function.IntConsumer value) {
        String stored = type == INT ? owner.pick(new String[] {"I", "I", "B", "C", "S"}) : type.getDescriptor();
        int addressSize = below(3);
        if (addressSize == 1)
            reference(depth);
        if (addressSize == 2) {
            code.visitFieldInsn(GETSTATIC, owner.name, "array" + stored, "[" + stored);
            expression(INT, depth - 1);
            code.visitIntInsn(BIPUSH, below(8) == 0 ? RandomClass.ARRAY_LENGTH + 1 : RandomClass.ARRAY_LENGTH - 1);
            code.visitInsn(IAND);
        }
        value.accept(addressSize);
        switch (addressSize) {
            case 0 -> code.visitFieldInsn(isLoad ? GETSTATIC : PUTSTATIC, owner.name, "static" + stored, stored);
            case 1 -> code.visitFieldInsn(isLoad ? GETFIELD : PUTFIELD, owner.name, "field" + stored, stored);
            default -> code.visitInsn(Type.getType(stored).getOpcode(isLoad ? IALOAD : IASTORE));
        }
    }

    private void callAny(Type type, int depth) {
        RandomClass.Callee callee = owner.callees.isEmpty() ? null : owner.callees.get(below(owner.callees.size()));
        if (callee == null || cost + repetitions * callee.cost() > CALL_BUDGET) {
            variable(type);
            return;
        }
        cost += repetitions * callee.cost();
        call(callee, depth - 1);
        convert(code, callee.type().getReturnType(), type);
    }

    private void call(RandomClass.Callee callee, int depth) {
        if (callee.access() != ACC_STATIC)
            reference(depth);
        for (Type parameter : callee.type().getArgumentTypes())
            expression(parameter, depth);
        int opcode = switch (callee.access()) {
            case ACC_STATIC -> INVOKESTATIC;
            case ACC_PRIVATE -> INVOKESPECIAL;
            default -> INVOKEVIRTUAL;
        };
        code.visitMethodInsn(opcode, owner.name, callee.name(), callee.type().getDescriptor(), false);
    }
}
