import java.lang.management.ManagementFactory;
import java.util.concurrent.Phaser;

/** Deadlocks two threads, says so, and waits. */
public class Deadlock {
    private static final Phaser BOTH_HOLD_ONE = new Phaser(2);

    public static void main(String[] arguments) throws Exception {
        start("left", Integer.class, "lock");
        start("right", "lock", Integer.class);
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null)
            Thread.sleep(5);
        System.out.println("waiting");
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void start(String name, Object outer, Object inner) {
        new Thread(() -> {
            synchronized (outer) {
                BOTH_HOLD_ONE.arriveAndAwaitAdvance();
                synchronized (inner) {
                    System.out.println("no deadlock");
                }
            }
        }, name).start();
    }
}
