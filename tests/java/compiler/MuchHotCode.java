// options: -Xint -Xmx16m
// machine: --memory 160M
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** So many methods grow hot that their code would fill the machine. The program must still find memory. */
public class MuchHotCode {
    static int once(int value) {
        return value * 31 + 7;
    }

    static int four(int value) {
        return once(once(once(once(value))));
    }

    static int sixteen(int value) {
        return four(four(four(four(value))));
    }

    public static class Copied implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return sixteen(sixteen(sixteen(sixteen(sixteen(sixteen(sixteen(sixteen(value))))))));
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] bytes;
        try (InputStream file = MuchHotCode.class.getResourceAsStream("MuchHotCode$Copied.class")) {
            bytes = file.readAllBytes();
        }
        List<IntUnaryOperator> copies = new ArrayList<>();
        int value = 1;
        while (copies.size() < 8000) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            IntUnaryOperator copy = (IntUnaryOperator) type.getConstructor().newInstance();
            copies.add(copy);
            for (int i = 0; i < 210; i++)
                value = copy.applyAsInt(value);
        }
        Path path = Files.createTempFile(null, null);
        System.out.println(value + " " + Files.size(Files.write(path, new byte[4 << 20])) + " " + copies.size());
        Files.delete(path);
    }
}
