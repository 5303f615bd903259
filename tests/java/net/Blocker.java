import java.util.concurrent.FutureTask;

/** Disturbs an action that blocks on another thread, and shows how it ended. */
final class Blocker {
    interface Disturbance {
        void apply(Thread blocked) throws Exception;
    }

    private Blocker() {}

    /** The outcome must be the same if the disturbance comes before the action has blocked. */
    static void disturb(String label, Show.Statement action, Disturbance disturbance) throws Exception {
        FutureTask<Void> task = new FutureTask<>(() -> Show.failure(label, action), null);
        Thread thread = new Thread(task);
        thread.start();
        Thread.sleep(30);
        disturbance.apply(thread);
        task.get();
    }
}
