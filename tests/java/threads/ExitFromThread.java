// status: 42
/** System.exit from any thread runs the hooks and no finally block, and keeps the low byte of the status. */
public class ExitFromThread {
    public static void main(String[] arguments) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new Thread(() -> System.exit(256 + 42)).start();
        try {
            Thread.currentThread().join();
        } finally {
            System.out.println("finally");
        }
    }
}
