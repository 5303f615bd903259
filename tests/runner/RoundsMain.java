import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Locale;

/** Runs a class's main method some number of times in one JVM, and reports the best of the last third. */
final class RoundsMain {
    private RoundsMain() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Method main = Class.forName(arguments[0]).getMethod("main", String[].class);
        int rounds = Integer.getInteger("rounds", Integer.parseInt(arguments[1]));
        PrintStream out = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true));
        long best = Long.MAX_VALUE;
        for (int i = 0; i < rounds; i++) {
            output.reset();
            long start = System.nanoTime();
            main.invoke(null, (Object) new String[0]);
            if (i >= 2 * rounds / 3) {
                best = Math.min(best, System.nanoTime() - start);
            }
        }
        out.print(output);
        out.printf(Locale.ROOT, "result %s %.1f ms%n", arguments[0], best / 1e6);
    }
}
