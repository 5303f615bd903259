/** One thread that only computes, in a marked window. */
public class Spinner {
    static long spin(long milliseconds) {
        long sum = 0;
        for (long end = System.nanoTime() + milliseconds * 1_000_000; System.nanoTime() < end; ) sum += sum >> 3 ^ 5;
        return sum;
    }

    public static void main(String[] arguments) {
        System.setProperty("ibrik.window", "warm-up");
        spin(5);
        System.setProperty("ibrik.window", "begin");
        spin(20);
        System.setProperty("ibrik.window", "end");
    }
}
