import java.util.Arrays;

/** Operands that wait on the stack while their source changes, and every dup form that javac emits. */
public class EvaluationOrder {
    int intField;
    long longField;
    EvaluationOrder next;
    static double doubleStatic;
    static byte byteStatic;

    int bump() {
        return ++intField;
    }

    static int changeParameter(int parameter) {
        parameter *= 3;
        return parameter;
    }

    static long[] locals(int i, long l) {
        int j = i;
        return new long[] {i + i++, i++ + i, i - (i = 5) - i, (j = i) + (i = j + 1) + j, l + l++ * --l, l - (l = 2),
                           i + (i > 0 ? i++ : i--) + i, i += i += 2, j ^= i ^= j ^= i, i + changeParameter(i) + i,
                           i + switch (i & 1) { case 0 -> i = 7; default -> i = 9; } + i, i, j, l};
    }

    static long[] fields() {
        EvaluationOrder a = new EvaluationOrder(), b = new EvaluationOrder(), first = a;
        doubleStatic = 0.5;
        byteStatic = 127;
        a.next = a = b;
        return new long[] {a.intField + a.bump() + a.intField, a.intField += a.bump(), a.longField++, ++a.longField,
                           a.longField <<= 40, (long) (doubleStatic++ + doubleStatic), ++byteStatic, byteStatic >>>= 1,
                           first.next == b ? 1 : 0, b.next == null ? 1 : 0};
    }

    static String arrays() {
        int[] ints = {1, 2, 0, 4}, original = ints;
        long[] longs = {5, 6};
        char[] chars = {0};
        int i = 0;
        ints[i] = i = 2;
        ints[i++] += ints[i]++;
        ints[ints[0]] = ints[0] = 1;
        long sum = longs[0]++ + (longs[1] *= longs[0]) + (longs[0] = 3) + --chars[0];
        ints[0] = (ints = new int[] {9})[0];
        return Arrays.toString(original) + ints[0] + Arrays.toString(longs) + sum + i;
    }

    static int swaps(int rounds) {
        int a = 1, b = 2, c = 3;
        for (int i = 0; i < rounds; i++) {
            int saved = a;
            a = b;
            b = c;
            c = saved + i;
        }
        return a * 10000 + b * 100 + c;
    }

    static int assignedBeforeThrow(int[] array) {
        int stage = 0;
        try {
            stage = 1;
            stage = array[stage];
            stage = array[stage++ + 5];
        } catch (ArrayIndexOutOfBoundsException expected) {
            stage += 100;
        }
        return stage;
    }

    public static void main(String[] arguments) {
        Show.coldAndHot("locals", Show.HOT, () -> locals(3, 1L << 40));
        Show.coldAndHot("fields", Show.HOT, EvaluationOrder::fields);
        Show.coldAndHot("arrays", Show.HOT, EvaluationOrder::arrays);
        Show.coldAndHot("swaps", Show.HOT, () -> swaps(4));
        Show.value("one long loop", swaps(100_000));
        Show.coldAndHot("throw", Show.HOT, () -> assignedBeforeThrow(new int[] {0, 7}));
    }
}
