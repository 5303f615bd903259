/** Exceptions thrown by the program, the library and the JVM, through frames with finally blocks. */
public class Exceptions extends Benchmark {
    static final class Rejection extends Exception {
        private static final long serialVersionUID = 1;

        Rejection(String reason, Throwable cause) {
            super(reason, cause);
        }
    }

    private static final String[] FIELDS = {"12", "x", "0", "7", null, "-3", "400", "5"};
    private final int[] table = new int[100];
    private long cleanUps;

    private int lookUp(String field) throws Rejection {
        try {
            int number = Integer.parseInt(field.strip());
            return table[number] + 1000 / number;
        } catch (NumberFormatException | ArithmeticException e) {
            throw new Rejection("bad number", e);
        }
    }

    private int process(String field, int layers) throws Rejection {
        try {
            return layers == 0 ? lookUp(field) : process(field, layers - 1);
        } finally {
            cleanUps++;
        }
    }

    @Override
    long round() {
        cleanUps = 0;
        long sum = 0;
        for (int i = 0; i < 25_000; i++) {
            try {
                sum += process(FIELDS[random(FIELDS.length)], random(6));
            } catch (Rejection e) {
                sum += e.getCause() instanceof ArithmeticException ? 3 : 5;
            } catch (IndexOutOfBoundsException e) {
                sum += 7;
            } catch (NullPointerException e) {
                sum += 11;
            }
        }
        return sum + cleanUps;
    }

    public static void main(String[] arguments) {
        new Exceptions().measure(arguments, 1516791L);
    }
}
