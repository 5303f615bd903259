import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Makes a class called Made from text, with none of a compiler's checks. Statements end with a comma:
 *
 * <pre>iload 0, ifeq a, a:, frame I | J, getfield Made x I, try from to handler [class], limits stack locals</pre>
 */
final class Assembler implements Opcodes {
    private final ClassWriter writer = new ClassWriter(0);
    private final Map<String, Label> labels = new HashMap<>();
    private final boolean hasFrames;
    private MethodVisitor code;

    Assembler(int version, String superName) {
        hasFrames = (version & 0xffff) >= V1_6;
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, "Made", null, superName, null);
        writer.visitField(0, "x", "I", null, null);
    }

    Assembler method(String name, String descriptor, String statements) {
        labels.clear();
        code = writer.visitMethod(ACC_PUBLIC | (name.equals("run") ? ACC_STATIC : 0), name, descriptor, null, null);
        code.visitMaxs(8, 8);
        for (String statement : statements.split(",")) {
            assemble(statement.strip().split("\\s+"));
        }
        return this;
    }

    byte[] file() {
        return writer.toByteArray();
    }

    /** What the static method `run` returns or throws, "verified" if there is none, or why the class is refused. */
    String outcome(Object... arguments) throws ReflectiveOperationException {
        try {
            for (Method method : Definer.initialize("Made", file()).getDeclaredMethods()) {
                if (method.getName().equals("run")) {
                    return "returns " + method.invoke(null, arguments);
                }
            }
            return "verified";
        } catch (InvocationTargetException e) {
            return "throws " + Definer.firstLine(e.getCause());
        } catch (LinkageError e) {
            return Definer.firstLine(e);
        }
    }

    private Label label(String name) {
        return labels.computeIfAbsent(name, key -> new Label());
    }

    private void assemble(String[] words) {
        switch (words[0]) {
            case "limits" -> code.visitMaxs(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            case "try" -> code.visitTryCatchBlock(label(words[1]), label(words[2]), label(words[3]), words.length > 4 ? words[4] : null);
            case "frame" -> frame(String.join(" ", words).substring("frame".length()).split("\\|", -1));
            case "ldc" -> code.visitLdcInsn(words[1]);
            case "iinc" -> code.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            case "multianewarray" -> code.visitMultiANewArrayInsn(words[1], Integer.parseInt(words[2]));
            case "lookupswitch" -> code.visitLookupSwitchInsn(label(words[1]),
                    Stream.of(words).skip(2).mapToInt(Integer::parseInt).toArray(),
                    Stream.of(words).skip(2).map(key -> label(words[1])).toArray(Label[]::new));
            default -> instruction(words);
        }
    }

    private void instruction(String[] words) {
        if (words[0].endsWith(":")) {
            code.visitLabel(label(words[0].replace(":", "")));
            return;
        }
        int opcode = opcode(words[0]);
        if (words.length == 1) {
            code.visitInsn(opcode);
        } else if (opcode <= SIPUSH || opcode == NEWARRAY) {
            code.visitIntInsn(opcode, Integer.parseInt(words[1]));
        } else if (opcode <= ASTORE || opcode == RET) {
            code.visitVarInsn(opcode, Integer.parseInt(words[1]));
        } else if (opcode <= JSR || opcode >= IFNULL) {
            code.visitJumpInsn(opcode, label(words[1]));
        } else if (opcode <= PUTFIELD) {
            code.visitFieldInsn(opcode, words[1], words[2], words[3]);
        } else if (opcode <= INVOKEINTERFACE) {
            code.visitMethodInsn(opcode, words[1], words[2], words[3], opcode == INVOKEINTERFACE || words.length > 4);
        } else {
            code.visitTypeInsn(opcode, words[1]);
        }
    }

    private static int opcode(String name) {
        try {
            return Opcodes.class.getField(name.toUpperCase(java.util.Locale.ROOT)).getInt(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(name, e);
        }
    }

    private void frame(String[] parts) {
        Object[] locals = types(parts[0]);
        Object[] stack = types(parts.length > 1 ? parts[1] : "");
        if (hasFrames) {
            code.visitFrame(F_FULL, locals.length, locals, stack.length, stack);
        }
    }

    private Object[] types(String names) {
        return Stream.of(names.split(" ")).filter(name -> !name.isEmpty()).map(name -> switch (name) {
            case "top" -> TOP;
            case "I" -> INTEGER;
            case "F" -> FLOAT;
            case "J" -> LONG;
            case "D" -> DOUBLE;
            case "null" -> NULL;
            case "this" -> UNINITIALIZED_THIS;
            default -> name.startsWith("@") ? label(name.substring(1)) : name;
        }).toArray();
    }
}
