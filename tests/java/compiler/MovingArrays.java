// options: -Xbatch -Xmx32m
// collectors

/** A loop keeps the addresses of its arrays, in registers and in the frame, while collections move them. */
public class MovingArrays {
    static final int SIZE = 512, ROUNDS = 400_000;

    static volatile boolean isDone;
    static Object garbage;

    static void stir(long[][] rows) {
        long[] a = rows[0], b = rows[1], c = rows[2], d = rows[3], e = rows[4], f = rows[5], g = rows[6];
        long[] h = rows[7], j = rows[8], k = rows[9], l = rows[10], m = rows[11], n = rows[12];
        for (int round = 0; round < ROUNDS; round++) {
            int i = round * 7 & SIZE - 1;
            a[i] += b[i]++ + c[i]++ + d[i]++ + e[i]++ + f[i]++ + g[i]++ + h[i]++ + j[i]++ + k[i]++ + l[i]++ + m[i]++
                    + n[i]++;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread litterer = new Thread(() -> {
            while (!isDone)
                garbage = new byte[20_000];
        });
        litterer.start();
        long hash = 0;
        for (int trial = 0; trial < 12; trial++) {
            long[][] rows = new long[13][SIZE];
            stir(rows);
            hash = hash * 31 + java.util.Arrays.deepHashCode(rows) + rows[0][trial];
        }
        isDone = true;
        litterer.join();
        System.out.println(hash);
    }
}
