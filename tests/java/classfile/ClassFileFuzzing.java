// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -Xmx64m
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;

/**
 * Damages class files at random, then defines, verifies and runs them. Each must fail as it does on HotSpot, or
 * give the same result. For a longer search, pass COUNT and SEED; a third argument shows the errors' messages.
 */
public class ClassFileFuzzing {
    private static boolean showsMessages;

    private record Specimen(String name, byte[] file, int poolEnd) {
        static Specimen of(Class<?> original, int version, int readerFlags) throws IOException {
            try (InputStream stream = original.getResourceAsStream(original.getName() + ".class")) {
                byte[] file = stream.readAllBytes();
                file[7] = 59; // the newest that the JDK's own ASM reads for sure
                ClassWriter writer = new ClassWriter(0);
                new ClassReader(file).accept(writer, readerFlags);
                file = writer.toByteArray();
                file[7] = 59;
                int poolEnd = new ClassReader(file).header;
                file[7] = (byte) version;
                return new Specimen(original.getName(), file, poolEnd);
            }
        }

        /** One byte changes. With faults in two methods, HotSpot's verdict would depend on where its symbols lie. */
        byte[] mutant(Random random) {
            byte[] bytes = file.clone();
            int at = random.nextInt(4) == 0 ? random.nextInt(poolEnd) : random.nextInt(poolEnd, bytes.length);
            bytes[at] = (byte) switch (random.nextInt(5)) {
                case 0 -> bytes[at] ^ 1 << random.nextInt(8);
                case 1 -> bytes[at] + random.nextInt(-3, 4);
                case 2 -> bytes[random.nextInt(bytes.length)];
                case 3 -> random.nextInt(20);
                default -> random.nextInt(256);
            };
            return random.nextInt(100) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length + 9)) : bytes;
        }
    }

    public static void main(String[] arguments) throws IOException {
        int count = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1200;
        Random random = new Random(arguments.length > 1 ? Long.parseLong(arguments[1]) : 1);
        showsMessages = arguments.length > 2;
        List<Specimen> specimens = List.of(Specimen.of(Specimens.Plain.class, 61, 0),
                Specimen.of(Specimens.Plain.class, 61, ClassReader.SKIP_DEBUG), Specimen.of(Specimens.Plain.class, 50, 0),
                Specimen.of(Specimens.Plain.class, 46, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES),
                Specimen.of(Specimens.Modern.class, 61, 0), Specimen.of(Specimens.Sealed.class, 61, 0));
        StringBuilder report = new StringBuilder();
        for (int i = 0; i < count; i++) {
            Specimen specimen = specimens.get(i % specimens.size());
            byte[] file = i < specimens.size() ? specimen.file() : specimen.mutant(random);
            report.append(i).append(' ').append(outcome(specimen.name(), file)).append('\n');
        }
        System.out.print(report);
    }

    private static String outcome(String name, byte[] file) {
        try {
            Class<?> mutant = Definer.initialize(name, file);
            return LoopFinder.mayLoop(file) ? "verified" : "returns " + mutant.getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            return "throws " + describe(e.getCause());
        } catch (LinkageError | ReflectiveOperationException | RuntimeException e) {
            return describe(e);
        }
    }

    private static String describe(Throwable failure) {
        return showsMessages ? Definer.firstLine(failure).replaceAll("@\\p{XDigit}+|0x0\\p{XDigit}+", "") : failure.getClass().getName();
    }
}
