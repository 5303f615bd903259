import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The deprecated ways to control another thread, whether it runs or waits. */
@SuppressWarnings({"deprecation", "removal"})
public class StopAndSuspend {
    static final Object LOCK = new Object();
    static final AtomicLong progress = new AtomicLong();

    static Thread start(String name, Show.Statement step) {
        long before = progress.get();
        Thread thread = new Thread(() -> Show.effect(name, () -> {
            synchronized (LOCK) {
                for (;;) {
                    progress.incrementAndGet();
                    step.run();
                }
            }
        }));
        thread.start();
        while (progress.get() == before)
            Thread.yield();
        return thread;
    }

    static void stop(Thread thread) throws InterruptedException {
        thread.stop();
        thread.join();
    }

    public static void main(String[] arguments) throws InterruptedException {
        stop(start("sleeping", () -> Thread.sleep(Long.MAX_VALUE)));
        stop(start("waiting", LOCK::wait));
        stop(start("parked", LockSupport::park));
        Thread running = start("running", () -> {});
        running.suspend();
        long frozen = progress.get();
        System.gc();
        Thread.sleep(20);
        Show.value("suspended", progress.get() == frozen);
        Show.value("reported", ManagementFactory.getThreadMXBean().getThreadInfo(running.getId()).isSuspended());
        running.resume();
        while (progress.get() == frozen)
            Thread.yield();
        stop(running);
        running.stop();
    }
}
