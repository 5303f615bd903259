// options: -Xbatch

/** Compiled code that has more values than registers keeps them all, across calls, loads and checks that fail. */
public class Pressure {
    static final class Link {
        int count = 3;
        double weight = 0.5;
        int[] items = {1, 2, 3};
    }

    /** Each load needs a register while all are taken, and on one path only, so that values are stored late. */
    static long crowded(int[] seeds, Link first, Link second, int[] array, boolean isRare) {
        int a = seeds[0], b = seeds[1], c = seeds[2], d = seeds[3], e = seeds[4], f = seeds[5], g = seeds[6];
        long sum = 0;
        if (isRare) {
            int h = a * b, i = b * c, j = c * d;
            try {
                int k = first.count, l = second.count, m = array.length;
                sum = (long) k * l * m + first.items.length + second.items.length + array[0];
            } catch (NullPointerException exception) {
                sum = -1;
            }
            sum += h ^ i ^ j;
        }
        return sum + a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g;
    }

    public static void main(String[] arguments) {
        int[] seeds = {2, 3, 5, 7, 11, 13, 17};
        Link link = new Link();
        long sum = 0;
        for (int i = 0; i < 20_000; i++)
            sum += crowded(seeds, link, link, seeds, i % 3 == 0);
        Show.value("crowded", sum);
        Show.value("first is null", crowded(seeds, null, link, seeds, true));
        Show.value("second is null", crowded(seeds, link, null, seeds, true));
        Show.value("array is null", crowded(seeds, link, link, null, true));
    }
}
