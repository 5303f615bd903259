import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.IntSupplier;

/** Exceptions, stack traces and walks of the stack. */
public class Throwing {
    private static int atDepth(int depth, IntSupplier work) {
        return depth == 0 ? work.getAsInt() : atDepth(depth - 1, work) + 1;
    }

    private static long repeat(int count, int depth, IntSupplier work) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            try {
                sum += atDepth(depth, work);
            } catch (RuntimeException | StackOverflowError caught) {
                sum++;
            }
        }
        return sum;
    }

    private static int print() {
        StringWriter text = new StringWriter();
        new Exception("outer", new Exception("inner")).printStackTrace(new PrintWriter(text));
        return text.toString().charAt(0);
    }

    private static int caller() {
        return StackWalker.getInstance().walk(frames -> frames.skip(1).findFirst()).orElseThrow().getMethodName().length();
    }

    private static int walk() {
        return StackWalker.getInstance().walk(frames -> frames.filter(frame -> frame.getMethodName().equals("atDepth")).count())
                .intValue();
    }

    public static void main(String[] arguments) throws Exception {
        Object[] things = {null, "text"};
        Feature.time("throw through 3 frames", 10_000, count -> repeat(count, 0, () -> Integer.parseInt("x")));
        Feature.time("throw through 100 frames", 500, count -> repeat(count, 100, () -> Integer.parseInt("x")));
        Feature.time("null pointers", 20_000, count -> repeat(count, 0, () -> things[0].hashCode()));
        Feature.time("failed casts", 20_000, count -> repeat(count, 0, () -> (Integer) things[1]));
        Feature.time("stack overflows", 5, count -> repeat(count, -1, () -> 0));
        Feature.time("getStackTrace", 2000, count -> repeat(count, 30, () -> new Throwable().getStackTrace()[1].getLineNumber()));
        Feature.time("printStackTrace", 500, count -> repeat(count, 30, Throwing::print));
        Feature.time("find the caller", 3000, count -> repeat(count, 30, Throwing::caller));
        Feature.time("walk a deep stack", 400, depth -> repeat(20, depth, Throwing::walk));
        Feature.time("all stack traces", 200, count -> repeat(count, 30, () -> Thread.getAllStackTraces().isEmpty() ? 0 : 1));
    }
}
