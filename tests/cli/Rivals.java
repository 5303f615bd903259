/** In its window, one thread waits for a monitor that another holds for a while. Neither sleeps. */
public class Rivals {
    static volatile boolean isHeld, hasBegun, hasEnded;

    static void spin(int milliseconds) {
        for (long end = System.nanoTime() + milliseconds * 1_000_000L; System.nanoTime() < end;)
            Thread.onSpinWait();
    }

    static void hold(Thread rival) {
        synchronized (Rivals.class) {
            isHeld = true;
            while (!hasBegun || rival.getState() != Thread.State.BLOCKED)
                Thread.onSpinWait();
            spin(50);
        }
        while (!hasEnded)
            Thread.onSpinWait();
    }

    public static void main(String[] arguments) {
        Thread self = Thread.currentThread();
        self.getState();
        new Thread(() -> hold(self)).start();
        while (!isHeld)
            Thread.onSpinWait();
        spin(300); // past the end of the time slice that began when both threads were on one core
        System.setProperty("ibrik.window", "begin");
        hasBegun = true;
        synchronized (Rivals.class) {
            System.setProperty("ibrik.window", "end");
        }
        hasEnded = true;
    }
}
