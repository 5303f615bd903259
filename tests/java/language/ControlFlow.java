import java.util.concurrent.TimeUnit;

/** Switches, loops at the ends of their range, and finally blocks. */
public class ControlFlow {
    static final int[] KEYS = {Integer.MIN_VALUE, Integer.MIN_VALUE + 1, -1000, -2, -1, 0, 1, 2, 3, 4, 1000,
                               Integer.MAX_VALUE - 1, Integer.MAX_VALUE};

    @SuppressWarnings("fallthrough")
    static int switches(int key) {
        int result = 0;
        switch (key) {
            case -1: result++;
            case 0: result += 2; break;
            case 1: case 3: result = 4; break;
            default: result = 5;
            case 2: result *= 2;
        }
        result = result * 10 + switch (key) { case Integer.MIN_VALUE -> 1; case -1000 -> 2; case 3 -> 3;
                                              case Integer.MAX_VALUE -> 4; default -> 0; };
        result = result * 10 + switch (key) { case Integer.MAX_VALUE - 2 -> 1; case Integer.MAX_VALUE - 1 -> 2;
                                              case Integer.MAX_VALUE -> 3; default -> 0; };
        switch (key) { default: result++; }
        return result;
    }

    static int[] allSwitches() {
        int[] results = new int[KEYS.length];
        for (int i = 0; i < results.length; i++)
            results[i] = switches(KEYS[i]);
        return results;
    }

    static int named(String name, TimeUnit unit) {
        // "Aa" and "BB" have the same hash code.
        return switch (name) { case "Aa" -> 10; case "BB" -> 20; default -> 30; }
            + switch (unit) { case DAYS -> 1; case HOURS -> 2; default -> 3; };
    }

    static int loops() {
        int count = 0;
        for (int i = Integer.MAX_VALUE - 2; i > 0; i++)
            count++;
        for (int i = Integer.MIN_VALUE + 4; i < 0; i -= 3)
            count += 10;
        outer:
        for (long i = 0; ; i++)
            for (byte j = 125; j > 0; j++) {
                if (i == 3)
                    break outer;
                if (j == 127 && i == 1)
                    continue outer;
                count += 100;
            }
        return count;
    }

    @SuppressWarnings("finally")
    static int finallyBlocks(int mode) {
        int value = mode;
        for (int i = 0; i < 2; i++)
            try {
                try {
                    if (mode == 0)
                        return value;
                    if (mode == 1)
                        continue;
                    value /= mode - 2;
                } finally {
                    value += 10;
                }
            } finally {
                if (mode == 2)
                    return -value;
            }
        return value;
    }

    record Resource(String name, StringBuilder log) implements AutoCloseable {
        @Override
        public void close() {
            log.append(name);
            throw new IllegalStateException(name);
        }
    }

    static String resources() {
        StringBuilder log = new StringBuilder();
        try (Resource first = new Resource("a", log); Resource second = new Resource("b", log)) {
            throw new UnsupportedOperationException(first.name() + second.name());
        } catch (IllegalArgumentException | UnsupportedOperationException thrown) {
            return log + " " + thrown.getMessage() + Show.sorted(thrown.getSuppressed());
        }
    }

    public static void main(String[] arguments) {
        Show.coldAndHot("switches", Show.HOT / KEYS.length, ControlFlow::allSwitches);
        Show.coldAndHot("names", Show.HOT, () -> named("BB", TimeUnit.DAYS) * 100 + named("C#", TimeUnit.SECONDS));
        Show.coldAndHot("loops", Show.HOT, ControlFlow::loops);
        Show.coldAndHot("finally", Show.HOT,
                        () -> new int[] {finallyBlocks(0), finallyBlocks(1), finallyBlocks(2), finallyBlocks(3)});
        Show.result("resources", ControlFlow::resources);
    }
}
