// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

/** Runs jsr and ret, which compilers wrote for `finally` until Java 6. Each method takes an int. */
public class Subroutines {
    private static final String COLLECT = "invokestatic java/lang/System gc ()V, ";
    private static final String LENGTH = "invokevirtual java/lang/String length ()I, ";
    private static final String FRESH_STRING = "iload 0, invokestatic java/lang/String valueOf (I)Ljava/lang/String;, ";
    private static final String[] METHODS = {
        // Called from two places.
        "jsr s, jsr s, iload 0, ireturn, s:, astore 1, iinc 0 10, ret 1",
        // try and finally, left by a return or by an exception.
        "try a b h, a:, bipush 100, iload 0, idiv, istore 1, b:, jsr s, iload 1, ireturn, "
                + "h:, astore 2, jsr s, aload 2, athrow, s:, astore 3, " + COLLECT + "ret 3",
        // Nested.
        "jsr s, iload 0, ireturn, s:, astore 1, jsr t, jsr t, ret 1, t:, astore 2, iinc 0 3, ret 2",
        // The inner one may return from both.
        "jsr s, iload 0, ireturn, s:, astore 1, jsr t, iinc 0 100, r:, ret 1, t:, astore 2, iload 0, ifeq r, ret 2",
        // Left by a jump, as `continue` in a finally block does.
        "a:, jsr s, iload 0, ireturn, s:, astore 1, iinc 0 1, iload 0, iconst_5, if_icmplt a, ret 1",
        // A local that is a reference for one caller and an int for the other, during a collection.
        FRESH_STRING + "astore 1, jsr s, aload 1, " + LENGTH + "istore 1, jsr s, iload 1, ireturn, "
                + "s:, astore 2, " + COLLECT + "ret 2",
        // Operands that wait on the stack, and a return address that is shuffled.
        FRESH_STRING + "lconst_1, jsr s, l2i, swap, " + LENGTH + "iadd, ireturn, s:, dup, pop, astore 1, " + COLLECT + "ret 1",
        // It never returns.
        "jsr s, iconst_0, ireturn, s:, pop, iload 0, ineg, ireturn",
        // It catches its own exception.
        "try a b h, jsr s, iload 0, ireturn, s:, astore 1, a:, iconst_1, iload 0, irem, istore 0, b:, ret 1, "
                + "h:, pop, bipush 77, istore 0, goto b",
        // Wide locals.
        "limits 2 400, jsr s, iload 0, ireturn, s:, astore 300, iinc 0 1000, ret 300",
        // Refused: recursion, a forged address, and an address used twice.
        "s:, jsr t, t:, astore 1, jsr t, ret 1",
        "ret 0",
        "jsr s, ret 1, s:, astore 1, ret 1",
    };

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (int version : new int[] {3 << 16 | 45, 50}) {
            for (String code : METHODS) {
                Assembler made = new Assembler(version, "java/lang/Object").method("run", "(I)I", code);
                System.out.println(code + " -> " + made.outcome(0) + "; " + made.outcome(25));
            }
        }
    }
}
