import java.util.Arrays;
import java.util.Objects;

/** Prints what an action returns or throws, in a form that is the same on every JVM. */
public final class Show {
    /** Enough calls for a method to be translated a second time, with inlining. */
    public static final int HOT = 3000;

    public interface Action {
        Object run() throws Throwable;
    }

    public interface Statement {
        void run() throws Throwable;
    }

    private Show() {}

    public static void value(String label, Object value) {
        System.out.println(label + ": " + text(value));
    }

    public static void result(String label, Action action) {
        value(label, outcome(action));
    }

    public static void effect(String label, Statement statement) {
        result(label, () -> {
            statement.run();
            return "done";
        });
    }

    /** For exceptions whose messages hold addresses, or are left open by the specification. */
    public static void failure(String label, Statement statement) {
        try {
            statement.run();
            value(label, "no exception");
        } catch (Throwable thrown) {
            value(label, thrown.getClass().getName());
        }
    }

    /** Shows the first result, and fails unless every repetition gives the same. */
    public static void coldAndHot(String label, int repetitions, Action action) {
        Object cold = outcome(action);
        value(label, cold);
        for (int i = 0; i < repetitions; i++) {
            Object hot = outcome(action);
            if (!Objects.deepEquals(cold, hot))
                throw new AssertionError(label + " became " + text(hot) + " in round " + i);
        }
    }

    public static String sorted(Object[] items) {
        String[] texts = new String[items.length];
        for (int i = 0; i < texts.length; i++)
            texts[i] = text(items[i]);
        Arrays.sort(texts);
        return Arrays.toString(texts);
    }

    private static Object outcome(Action action) {
        try {
            return action.run();
        } catch (Throwable thrown) {
            Throwable cause = thrown.getCause();
            return cause == null ? thrown.toString() : thrown + " caused by " + cause;
        }
    }

    private static String text(Object value) {
        String wrapped = Arrays.deepToString(new Object[] {value});
        return wrapped.substring(1, wrapped.length() - 1);
    }
}
