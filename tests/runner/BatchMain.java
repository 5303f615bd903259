import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Runs the main methods of the classes that it is given, in one JVM, with a separator between their outputs. */
final class BatchMain {
    static final String SEPARATOR = "\f--- next program ---\f";

    private BatchMain() {}

    public static void main(String[] names) throws Throwable {
        PrintStream out = System.out;
        PrintStream err = System.err;
        for (int i = 0; i < names.length; i++) {
            if (i > 0) {
                awaitOtherThreads();
                Thread.interrupted();
                err.print(SEPARATOR);
                out.print(SEPARATOR);
                out.flush();
            }
            callMain(names[i]);
        }
    }

    private static void callMain(String name) throws Throwable {
        Method main = Class.forName(name).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static void awaitOtherThreads() throws InterruptedException {
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
            if (threads[i] != Thread.currentThread() && !threads[i].isDaemon()) {
                threads[i].join();
            }
        }
    }
}
