// options: -Xbatch -Xmx32m
// ibrik-options: -XX:PretenureSizeThreshold=64 -XX:+VerifyBeforeGC -Xmn1m
// collectors

/** An object that is born old still keeps alive the young ones that compiled code fills it with. */
public class OldAtBirth {
    record Wide(long a, long b, long c, long d, long e, long f, long g, long h, int[] young, Wide older) {}

    public static void main(String[] arguments) {
        long sum = 0;
        for (int round = 0; round < 100; round++) {
            Wide newest = null;
            for (int i = 0; i < 2000; i++)
                newest = new Wide(i, i, i, i, i, i, i, i, new int[] {i, round, 0, 0, 0, 0, 0, 0, 0, 0}, newest);
            for (Wide wide = newest; wide != null; wide = wide.older())
                sum += wide.young()[0] * wide.young()[1];
        }
        System.out.println(sum);
    }
}
