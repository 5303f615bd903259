import java.io.Serializable;

/** Loads and stores of every type, array creation, and type tests. */
public class ArraysAndFields {
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    volatile long l;
    float f;
    volatile double d;
    Object o;
    static byte staticByte;
    static char staticChar;
    static volatile short staticShort;
    static long staticLong;

    static Object[] fields(int x) {
        ArraysAndFields a = new ArraysAndFields();
        a.z = x < 0;
        a.b = staticByte = (byte) x;
        a.c = staticChar = (char) x;
        a.s = staticShort = (short) x;
        a.i = x;
        a.l = staticLong = x * 0x100000001L;
        a.f = x;
        a.d = x;
        a.o = "o";
        return new Object[] {a.z, a.b, (int) a.c, a.s, a.i, a.l, a.f, a.d, a.o, staticByte, (int) staticChar, staticShort,
                             staticLong};
    }

    static Object[] elements(int x) {
        boolean[] z = {false, x < 0, false};
        byte[] b = {0, (byte) x, 0};
        char[] c = {0, (char) x, 0};
        short[] s = {0, (short) x, 0};
        long[] l = {0, x, 0};
        float[] f = {0, x, 0};
        double[] d = {0, x, 0};
        return new Object[] {z, b.clone(), s, l.clone(), f, d, b[1] + c[1] + s[1] + l[1], f[1] + d[1]};
    }

    static final Object[] SAMPLES = {null, "", 1, new int[0], new int[0][], new String[0], new Comparable<?>[0],
                                     new Integer[0][0], new Object[0], new java.util.ArrayList<String>()};

    static int[] typeTests() {
        int[] masks = new int[SAMPLES.length];
        for (int i = 0; i < masks.length; i++) {
            Object x = SAMPLES[i];
            boolean[] answers = {x instanceof Serializable, x instanceof Cloneable, x instanceof Number, x instanceof int[],
                                 x instanceof Object[], x instanceof Comparable<?>[], x instanceof Cloneable[],
                                 x instanceof Number[][], x instanceof Iterable<?>, x instanceof long[]};
            for (boolean answer : answers)
                masks[i] = masks[i] * 2 + (answer ? 1 : 0);
        }
        return masks;
    }

    static Object copy(Object from, int start, Object to, int count) {
        System.arraycopy(from, start, to, 1, count);
        return to;
    }

    public static void main(String[] arguments) {
        Show.coldAndHot("fields", Show.HOT, () -> fields(0x8765fedc));
        Show.coldAndHot("elements", Show.HOT, () -> elements(0x8765fedc));
        Show.coldAndHot("types", Show.HOT / SAMPLES.length, ArraysAndFields::typeTests);
        Show.coldAndHot("shapes", Show.HOT, () -> new Object[] {new long[2][1][2], new String[2][1][], new int[1][0][5]});
        int minusOne = arguments.length - 1;
        Show.result("negative", () -> new int[minusOne]);
        Show.result("negative below zero", () -> new int[0][minusOne]);
        Show.result("too long", () -> new long[Integer.MAX_VALUE]);
        Show.result("below", () -> SAMPLES[minusOne]);
        Show.result("above", () -> (new byte[3])[3] = 1);
        Show.result("store", () -> ((Object[]) new Number[1])[0] = "text");
        Show.result("cast", () -> (Integer) SAMPLES[1]);
        Show.result("array cast", () -> (Number[]) SAMPLES[4]);
        Show.result("own cast", () -> (ArraysAndFields) SAMPLES[9]);
        int[] overlapping = {1, 2, 3, 4};
        Show.result("overlap", () -> copy(overlapping, 0, overlapping, 3));
        Show.result("copy range", () -> copy(overlapping, 2, overlapping, 3));
        Show.result("copy types", () -> copy(overlapping, 0, new long[4], 1));
        Show.result("copy elements", () -> copy(new Object[] {"a", 1}, 0, new String[3], 2));
    }
}
