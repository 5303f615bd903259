// options: -Xbatch -Xmx24m
// collectors
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/** What compiled code does in place of a call or of several operators, at the edges of where that applies. */
public class Shortcuts {
    static final double[] EDGES = {0.0, -0.0, 1, -1, 7, 2.5, 1e15 + 3, 0x1p53, Double.NaN, Double.NEGATIVE_INFINITY};
    static final int[] TABLE = new int[256];
    static final MethodHandle TO_STRING = toStringHandle();

    record Key(int number, String name) {}

    record Node(Node left, long weight, Node right) {}

    static MethodHandle toStringHandle() {
        try {
            return MethodHandles.lookup().findVirtual(Object.class, "toString", MethodType.methodType(String.class));
        } catch (ReflectiveOperationException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static long floating(double a, double b) {
        return Arrays.hashCode(new double[] {Math.min(a, b), Math.max(a, b), Math.abs(a), a % b})
                + 31L * Arrays.hashCode(new float[] {Math.min((float) a, (float) b), Math.max((float) a, (float) b), Math.abs((float) b)});
    }

    static long bits(long n) {
        int i = (int) n;
        TABLE[i & 255] += (i << 5 | i >>> 27) + (i >>> 7 | i << -7) + (i << 5 | i >>> 26) + (char) (i & 0x1ffff) + ((i & 255) >>> 7);
        return TABLE[i >>> 24] + (n << 13 | n >>> 51) + n * 3 + i * 9 + n / 4 + n % 8 + i / 16 + (int) (n >>> 33) % 4 + (int) (n >>> 32) % 4;
    }

    static long arrays(int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) 'a');
        byte[] longer = Arrays.copyOf(bytes, length + length % 3), same = bytes.clone();
        same[length / 2] = (byte) (length % 2 == 0 ? 'a' : 0xe9);
        String text = new String(same, java.nio.charset.StandardCharsets.ISO_8859_1), tail = text.substring(length / 3);
        Object[] objects = length % 5 == 0 ? new Object[] {text, tail} : new String[] {text, tail}, copy = new Object[3];
        System.arraycopy(objects, 0, copy, 1, 2);
        return Arrays.mismatch(bytes, same) + 3L * Arrays.mismatch(bytes, longer) + text.indexOf(0xe9) + text.compareTo(tail)
                + (text + tail).hashCode() + (copy[2].equals(text) ? 1 : 0) + text.getBytes(java.nio.charset.StandardCharsets.UTF_8).length;
    }

    /** The node is made after its arguments, so a surprise among them must make it for the interpreter. */
    static Node grow(int depth, int n) {
        return depth == 0 ? null : new Node(grow(depth - 1, n), n == 4000 ? Long.parseLong("5") : n % 2, grow(depth - 1, n));
    }

    /** The arrays exist only once the rare branch is taken. */
    static int unescaped(int n) {
        byte[] bytes = {(byte) n, 0, 3};
        char[] chars = {(char) -n};
        double[] reals = {n / 4.0, 0};
        Object[] all = {bytes, chars, null, reals};
        bytes[1] += (byte) (n >> 3);
        return n == 4500 ? Arrays.deepToString(all).hashCode() : bytes[1] + chars[0] + (int) reals[0] + all.length;
    }

    static String caller() {
        return MethodHandles.lookup().lookupClass().getName();
    }

    static class Other {
        static String caller() {
            return MethodHandles.lookup().lookupClass().getName() + Shortcuts.caller();
        }
    }

    public static void main(String[] arguments) throws Throwable {
        long[] hashes = new long[5];
        for (int n = 0; n < 5000; n++) {
            Object plain = new Object(), shown = n < 3000 ? "text" : n % 2 == 0 ? n : new Key(n, "k");
            long[] results = {floating(EDGES[n % 10], EDGES[n / 10 % 10]), bits(n * 0x9e3779b97f4a7c15L),
                arrays(n % 500 == 499 ? 40_000 : 1 + n % 70), grow(3, n).hashCode() + unescaped(n) + (plain.hashCode() - System.identityHashCode(plain)),
                ((String) TO_STRING.invokeExact(shown) + Other.caller() + new Key(n % 3, "k").equals(shown)).hashCode()};
            for (int i = 0; i < hashes.length; i++)
                hashes[i] = hashes[i] * 31 + results[i];
        }
        System.out.println(Arrays.toString(hashes));
    }
}
