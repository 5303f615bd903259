import java.util.concurrent.atomic.AtomicLong;

/** Threads that do next to nothing are started and joined, one at a time and in crowds. */
public final class ThreadStart {
    private ThreadStart() {}

    private static long start(int count, int atOnce) throws InterruptedException {
        AtomicLong ran = new AtomicLong();
        for (int started = 0; started < count; started += atOnce) {
            Timing.runAll(new Thread[atOnce], number -> ran.incrementAndGet());
        }
        return ran.get();
    }

    public static void main(String[] arguments) throws InterruptedException {
        Timing.report("single", 2_000, count -> start(count, 1));
        Timing.report("crowd", 2_000, count -> start(count, 250));
    }
}
