// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

/** Code that breaks each of the verifier's rules, and odd code that keeps them. */
public class Verification {
    private static final String OBJECT = "java/lang/Object";
    private static final String SUPER = "aload 0, invokespecial java/lang/Object <init> ()V, ";
    private static final String[] STATIC_METHODS = {
        "()V: pop, return",
        "()V: limits 1 0, lconst_0, return",
        "()V: iconst_0, pop",
        "()V: return, return",
        "()V: iconst_0, ireturn",
        "()I: return",
        "()I: fconst_0, ireturn",
        "()J: iconst_0, ireturn",
        "()Z: iconst_2, ireturn",
        "()B: sipush 511, ireturn",
        "()V: iload 0, return",
        "()V: iconst_0, istore 8, return",
        "()V: lconst_0, lstore 7, return",
        "()J: lconst_1, lstore 0, iconst_0, istore 1, lload 0, lreturn",
        "()I: iconst_1, istore 1, lconst_0, lstore 0, iload 1, ireturn",
        "()V: fconst_0, fstore 0, iinc 0 1, return",
        "()V: lconst_0, pop, return",
        "()V: lconst_0, iconst_0, pop2, return",
        "()V: lconst_0, iconst_0, swap, return",
        "()V: lconst_0, iconst_0, dup_x1, return",
        "()J: iconst_5, lconst_1, dup2_x1, pop2, i2l, ladd, lreturn",
        "()I: lconst_1, iconst_5, dup_x2, pop, l2i, isub, ireturn",
        "()D: dconst_1, lconst_1, dup2_x2, l2d, dadd, dstore 0, pop2, dload 0, dreturn",
        "()V: goto a, a:, return",
        "()V: iconst_0, goto a, a:, frame, return",
        "()V: iconst_0, istore 0, a:, frame F, return",
        "()V: iconst_0, a:, frame | top, pop, return",
        "()V: lconst_0, goto a, a:, frame | top top, return",
        "()I: lconst_0, lstore 0, goto a, a:, frame top I, iload 1, ireturn",
        "()I: goto b, a:, frame | J, lconst_1, lcmp, ireturn, b:, frame, lconst_0, goto a",
        "()I: iconst_1, ireturn, frame | java/lang/Throwable, nop, athrow",
        "()V: iconst_0, lookupswitch a 2 1, a:, frame, return",
        "()V: jsr a, return, a:, astore 0, ret 0",
        "()I: iconst_1, newarray 4, iconst_0, baload, ireturn",
        "()I: iconst_1, newarray 4, dup, iconst_0, iconst_3, bastore, iconst_0, baload, ireturn",
        "()I: iconst_1, newarray 5, iconst_0, saload, ireturn",
        "()V: iconst_1, newarray 10, iconst_0, aaload, return",
        "()V: iconst_1, newarray 3, return",
        "()I: aconst_null, iconst_0, aaload, arraylength, ireturn",
        "()I: ldc s, arraylength, ireturn",
        "()V: iconst_1, iconst_1, multianewarray [I 2, return",
        "()V: iconst_1, anewarray " + "[".repeat(255) + "I, return",
        "()V: new [I, return",
        "()[I: iconst_1, newarray 8, areturn",
        "()[Ljava/lang/Object;: iconst_1, newarray 10, areturn",
        "()[Ljava/lang/Number;: iconst_1, anewarray java/lang/String, areturn",
        "()Ljava/lang/Runnable;: iconst_1, newarray 10, areturn",
        "()V: iconst_1, anewarray [I, a:, frame | [Ljava/lang/Cloneable;, return",
        "()Ljava/lang/Runnable;: ldc s, areturn",
        "()V: ldc s, invokeinterface java/lang/Runnable run ()V, return",
        "()Ljava/lang/Number;: ldc s, areturn",
        "()Ljava/lang/Number;: aconst_null, checkcast Missing, areturn",
        "()Ljava/lang/Object;: aconst_null, checkcast Missing, areturn",
        "()V: ldc s, athrow",
        "()V: new java/lang/Object, invokevirtual java/lang/Object hashCode ()I, return",
        "()V: new java/lang/Object, checkcast java/lang/Object, return",
        "()V: new java/lang/Object, invokespecial java/lang/String <init> ()V, return",
        "()V: ldc s, invokespecial java/lang/String <init> ()V, return",
        "()V: new java/lang/Object, invokevirtual java/lang/Object <init> ()V, return",
        "()I: a:, new java/lang/String, dup, astore 0, goto b, b:, frame @a | @a, invokespecial java/lang/String <init> ()V, "
                + "aload 0, invokevirtual java/lang/String length ()I, ireturn",
        "()V: a:, nop, b:, frame @a, return",
        "()V: new java/lang/Object, dup, monitorenter, monitorexit, return",
        "()V: ldc s, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, return",
        "()V: iconst_1, newarray 10, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, return",
        "()V: aconst_null, invokespecial java/lang/String length ()I, return",
        "()V: aconst_null, invokespecial java/util/List size ()I interface, return",
        "()V: ldc s, getfield Made x I, return",
        "()V: aconst_null, getfield [I length I, return",
        "()V: try a b b java/lang/String, a:, return, b:, frame | java/lang/String, return",
        "()V: try a b b, a:, return, b:, frame | java/lang/Error, return",
        "()V: try a b c, iconst_0, istore 0, fconst_0, a:, fstore 0, b:, return, c:, frame I | java/lang/Object, return",
        "()V: try a b b, iconst_0, istore 0, fconst_0, a:, fstore 0, return, b:, frame I | java/lang/Object, return",
    };
    private static final String[] CONSTRUCTORS = {
        "return",
        SUPER + SUPER + "return",
        "aload 0, invokespecial java/lang/String <init> ()V, return",
        "aload 0, iconst_1, putfield Made x I, " + SUPER + "return",
        "aload 0, iconst_1, putfield Made y I, " + SUPER + "return",
        "aload 0, getfield Made x I, " + SUPER + "return",
        "goto a, a:, frame top, return",
        "goto a, a:, frame this, " + SUPER + "return",
        "try a b c, a:, " + SUPER + "b:, return, c:, frame top | java/lang/Throwable, return",
        "try a b c, a:, " + SUPER + "b:, return, c:, frame this | java/lang/Throwable, athrow",
    };
    private static final String[] LIST_METHODS = {
        "aload 0, getfield java/util/AbstractList modCount I, return",
        "aload 1, getfield java/util/AbstractList modCount I, return",
        "aload 1, iconst_0, putfield java/util/AbstractList modCount I, return",
        "aload 1, iconst_0, dup, invokevirtual java/util/AbstractList removeRange (II)V, return",
        "aload 1, invokespecial java/util/AbstractList clear ()V, return",
        "new java/util/AbstractList, invokespecial java/util/AbstractList <init> ()V, return",
        "aload 0, invokespecial java/util/Collection clear ()V interface, return",
    };

    public static void main(String[] arguments) throws ReflectiveOperationException {
        // Version 49 goes to the old verifier, and 50 does when the new one refuses it.
        for (int version : new int[] {61, 50, 49}) {
            for (String method : STATIC_METHODS) {
                String[] parts = method.split(": ", 2);
                show(version, method, new Assembler(version, OBJECT).method("run", parts[0], parts[1]));
            }
            for (String code : CONSTRUCTORS) {
                show(version, code, new Assembler(version, OBJECT).method("<init>", "()V", code));
            }
            for (String code : LIST_METHODS) {
                show(version, code, new Assembler(version, "java/util/AbstractList").method("m", "(Ljava/util/ArrayList;)V", code));
            }
        }
    }

    private static void show(int version, String code, Assembler made) throws ReflectiveOperationException {
        // Messages that name a loader include its identity hash.
        System.out.println(version + " " + code + " -> " + made.outcome().replaceAll("@\\p{XDigit}+", ""));
    }
}
