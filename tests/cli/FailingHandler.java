import sun.misc.Signal;

/** Waits for signals. Its handler of SIGTERM runs out of heap, and that of SIGINT throws an ordinary exception. */
public class FailingHandler {
    static long[] hoard;

    public static void main(String[] arguments) throws InterruptedException {
        Signal.handle(new Signal("TERM"), signal -> hoard = new long[1 << 30]);
        Signal.handle(new Signal("INT"), signal -> {
            throw new IllegalStateException("not now");
        });
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> System.out.println(thrown));
        System.out.println("waiting");
        Thread.sleep(Long.MAX_VALUE);
    }
}
