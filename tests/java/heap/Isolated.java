import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;

/** A loader with a copy of its own of one class. */
final class Isolated extends ClassLoader {
    public static class Guest implements Supplier<Object> {
        private static final long[] BALLAST = new long[1000];

        @Override
        public Object get() {
            return BALLAST;
        }
    }

    static final byte[] GUEST = read();

    final Class<?> guest = defineClass(null, GUEST, 0, GUEST.length);

    private static byte[] read() {
        try (InputStream in = Isolated.class.getResourceAsStream("Isolated$Guest.class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
