// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// slow
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Valid methods at or near the limits of the class-file format (JVMS 4.11). */
public class Limits {
    private static String each(int count, IntFunction<String> statements) {
        return IntStream.range(0, count).mapToObj(statements).collect(Collectors.joining());
    }

    private static void show(String title, String code) throws ReflectiveOperationException {
        System.out.println(title + " " + new Assembler(61, "java/lang/Object").method("run", "(I)I", code).outcome(3));
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        show("longest code", "iload 0, " + "ineg, ".repeat(65533) + "ireturn");
        show("deep stack", "limits 20000 1, " + "iload 0, ".repeat(20000) + "iadd, ".repeat(19999) + "ireturn");
        show("large declared stack", "limits 65000 1, iload 0, ireturn");
        show("distant local", "limits 1 65000, iload 0, istore 64999, iload 64999, ireturn");
        show("many references", "limits 2 1001, " + each(1000, i -> "ldc s, astore " + (i + 1) + ", ")
                + "invokestatic java/lang/System gc ()V, aload 1000, invokevirtual java/lang/String length ()I, ireturn");
        show("many blocks", each(1500, i -> "iinc 0 1, iload 0, ifeq b" + i + ", b" + i + ":, frame I, ") + "iload 0, ireturn");
        show("many handlers", each(1000, i -> "try b" + i + " h h, ") + each(1000, i -> "b" + i + ":, iinc 0 1, ")
                + "aconst_null, athrow, h:, frame I | java/lang/Throwable, iload 0, ireturn");
        show("large switch", "iload 0, lookupswitch a" + each(8000, i -> " " + 3 * i) + ", a:, frame I, iload 0, ireturn");
        show("most dimensions", "limits 255 1, " + "iconst_1, ".repeat(255) + "multianewarray " + "[".repeat(255) + "I 255, "
                + "iconst_0, aaload, ".repeat(254) + "arraylength, ireturn");
        String most = "(" + "I".repeat(254) + ")I";
        System.out.println("most parameters " + new Assembler(61, "java/lang/Object")
                .method("<init>", "()V", "aload 0, invokespecial java/lang/Object <init> ()V, return")
                .method("last", most, "limits 1 255, iload 254, ireturn")
                .method("run", "()I", "limits 255 0, new Made, dup, invokespecial Made <init> ()V, " + each(254, i -> "sipush " + i + ", ")
                        + "invokevirtual Made last " + most + ", ireturn").outcome());
    }
}
