import java.util.concurrent.locks.LockSupport;

/** A thread's state and stack in each way of waiting, and what an interrupt does to it. */
public class States {
    static final Object LOCK = new Object();

    static Thread startAndAwait(String name, Thread.State state, Show.Statement wait) {
        Thread thread = new Thread(() -> {
            Show.effect(name + " ends", wait);
            Show.value("still interrupted", Thread.currentThread().isInterrupted());
        }, name);
        thread.start();
        while (thread.getState() != state)
            Thread.yield();
        Show.value(name, Thread.getAllStackTraces().get(thread)[0].getMethodName());
        return thread;
    }

    static void interrupt(String name, Thread.State state, Show.Statement wait) throws InterruptedException {
        Thread thread = startAndAwait(name, state, wait);
        thread.interrupt();
        thread.join();
    }

    static void waitOnLock(long milliseconds) throws InterruptedException {
        synchronized (LOCK) {
            LOCK.wait(milliseconds);
        }
    }

    static void parkUntilInterrupted(Runnable park) {
        while (!Thread.currentThread().isInterrupted())
            park.run();
    }

    @SuppressWarnings("deprecation")
    static void stopSelf() {
        Thread.currentThread().stop();
    }

    public static void main(String[] arguments) throws InterruptedException {
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("wait", Thread.State.WAITING, () -> waitOnLock(0));
        interrupt("timed wait", Thread.State.TIMED_WAITING, () -> waitOnLock(Long.MAX_VALUE));
        interrupt("park", Thread.State.WAITING, () -> parkUntilInterrupted(LockSupport::park));
        interrupt("timed park", Thread.State.TIMED_WAITING,
                  () -> parkUntilInterrupted(() -> LockSupport.parkNanos(Long.MAX_VALUE)));
        interrupt("deadline", Thread.State.TIMED_WAITING,
                  () -> parkUntilInterrupted(() -> LockSupport.parkUntil(Long.MAX_VALUE)));
        Thread blocked;
        synchronized (LOCK) {
            blocked = startAndAwait("blocked", Thread.State.BLOCKED, () -> waitOnLock(0));
            blocked.interrupt();
        }
        blocked.join();
        Show.value("ended", new Object[] {blocked.getState(), blocked.isAlive(), blocked.getThreadGroup(),
                                          blocked.getStackTrace()});
        Show.effect("restart", blocked::start);
        Show.value("new", new Thread().getState());
        Show.effect("negative sleep", () -> Thread.sleep(-1));
        Thread.currentThread().interrupt();
        Show.effect("interrupted before", () -> Thread.sleep(0));
        LockSupport.unpark(Thread.currentThread());
        Show.effect("permit", LockSupport::park);
        Show.effect("stop", States::stopSelf);
        Thread failing = new Thread(() -> { throw new IllegalStateException("uncaught"); }, "failing");
        failing.setUncaughtExceptionHandler((thread, thrown) -> Show.value(thread.getName(), thrown));
        failing.start();
        failing.join();
        Show.value("main", Thread.currentThread() + " " + Thread.currentThread().getId());
    }
}
