import java.util.Random;

/** Threads that race and allocate, in a marked window. What it prints depends on the schedule. */
public class Racers {
    static volatile Object garbage;
    static volatile long mixed;

    public static void main(String[] arguments) throws InterruptedException {
        System.gc();
        System.setProperty("ibrik.window", "begin");
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            int number = i;
            threads[i] = new Thread("racer \"\u20ac\"\n") {
                @Override
                public void run() {
                    for (int round = 0; round < 40_000; round++) {
                        garbage = new int[30];
                        mixed = mixed * 31 + number;
                    }
                }
            };
            threads[i].start();
        }
        Thread.sleep(2);
        for (Thread thread : threads) thread.join();
        System.setProperty("ibrik.window", "end");
        System.gc();
        System.out.println(mixed);
        System.out.println(new Random().nextLong());
        System.out.println(System.currentTimeMillis());
    }
}
