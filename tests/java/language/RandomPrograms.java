// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// ibrik-options: -XX:CompileThreshold=300 -Xbatch
import java.lang.invoke.MethodHandles;
import java.util.function.IntToLongFunction;

/**
 * Runs randomly generated classes through every tier. For a longer search, give both JVMs a first seed and a count.
 * A third argument saves each class, for javap.
 */
public class RandomPrograms {
    static long round(IntToLongFunction program, int input) {
        try {
            return program.applyAsLong(input);
        } catch (RuntimeException thrown) {
            return thrown.getClass().getName().hashCode();
        }
    }

    public static void main(String[] arguments) throws Exception {
        int first = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 0;
        int count = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 6;
        for (int seed = first; seed < first + count; seed++) {
            byte[] bytes = new RandomClass(seed).generate();
            if (arguments.length > 2)
                java.nio.file.Files.write(java.nio.file.Path.of(arguments[2], "Random" + seed + ".class"), bytes);
            IntToLongFunction program;
            try {
                program = (IntToLongFunction) MethodHandles.lookup().defineClass(bytes).getConstructor().newInstance();
            } catch (VerifyError refusal) {
                // The JDK's ASM gets about one class in a thousand's stack maps wrong. Both JVMs must refuse the same ones.
                System.out.println(seed + ": not verifiable");
                continue;
            }
            long cold = round(program, 0), digest = 0;
            for (int i = 1; i < Show.HOT; i++)
                digest = digest * 31 + round(program, i * 0x9e3779b9 >> i);
            System.out.println(seed + ": " + cold + " " + digest);
        }
    }
}
