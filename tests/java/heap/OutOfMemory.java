// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
// collectors
import java.util.concurrent.CountDownLatch;

public class OutOfMemory {
    private static void allAtOnce() throws InterruptedException {
        Thread[] threads = new Thread[4];
        OutOfMemoryError[] errors = new OutOfMemoryError[threads.length];
        CountDownLatch start = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                start.countDown();
                while (start.getCount() > 0)
                    Thread.yield();
                errors[index] = Garbage.exhaust();
            });
        }
        for (Thread thread : threads)
            thread.start();
        for (Thread thread : threads)
            thread.join();
        for (OutOfMemoryError error : errors)
            Show.value("caught", error.getClass());
    }

    public static void main(String[] arguments) throws InterruptedException {
        Show.result("one array", () -> new byte[100 << 20]);
        Show.result("the longest array", () -> new long[Integer.MAX_VALUE - 2]);
        Show.result("too long", () -> new byte[Integer.MAX_VALUE - 1]);
        Show.result("nested", () -> new int[100][1 << 20]);
        Show.result("negative", () -> new int[0][-1]);
        Show.value("many objects", Garbage.exhaust());
        allAtOnce();
        Garbage.make(30);
        Show.value("goes on", new byte[4 << 20].length);
    }
}
