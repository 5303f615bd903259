import java.util.concurrent.locks.LockSupport;

/** Two threads take turns. */
public final class HandOff {
    private final Thread[] threads = new Thread[2];
    private volatile long turns;

    private HandOff() {}

    private long byParking(int repetitions) throws InterruptedException {
        Timing.runAll(threads, number -> {
            for (int i = 0; i < repetitions; i++) {
                while (turns % 2 != number) {
                    LockSupport.park();
                }
                turns++;
                LockSupport.unpark(threads[1 - number]);
            }
        });
        return turns;
    }

    private synchronized void takeTurn(int number) {
        while (turns % 2 != number) {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
        turns++;
        notify();
    }

    private long byWaiting(int repetitions) throws InterruptedException {
        Timing.runAll(threads, number -> {
            for (int i = 0; i < repetitions; i++) {
                takeTurn(number);
            }
        });
        return turns;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Timing.report("park", 10_000, repetitions -> new HandOff().byParking(repetitions));
        Timing.report("wait", 10_000, repetitions -> new HandOff().byWaiting(repetitions));
    }
}
