// own-process
/** The JVM outlives main, waits for no daemon, and then runs the shutdown hooks. */
public class LastThreadEnds {
    public static void main(String[] arguments) {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() ->
            Show.effect("late hook", () -> Runtime.getRuntime().addShutdownHook(new Thread()))));
        Thread daemon = new Thread(() -> {
            for (;;)
                Thread.onSpinWait();
        });
        daemon.setDaemon(true);
        daemon.start();
        new Thread(() -> Show.effect("after main", main::join)).start();
    }
}
