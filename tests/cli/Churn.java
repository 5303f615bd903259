/** Allocates 60 MB, of which 4 MB are alive at any time. */
public class Churn {
    static final byte[][] ALIVE = new byte[4000][];

    public static void main(String[] arguments) {
        for (int i = 0; i < 60_000; i++) {
            ALIVE[i % ALIVE.length] = new byte[1032];
        }
        System.gc();
    }
}
