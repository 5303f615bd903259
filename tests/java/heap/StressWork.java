import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** A tour of the JVM's own allocating code, where a reference held outside a handle would go stale. */
final class StressWork {
    record Pair(String name, int[] values) {}

    private StressWork() {}

    static void run() throws InterruptedException {
        Show.result("reflection", () -> Pair.class.getDeclaredConstructors()[0].newInstance("a", null));
        Show.result("record", () -> Pair.class.getRecordComponents()[1]);
        Show.result("arrays", () -> ((Object[]) Array.newInstance(String.class, 2, 2)).clone());
        Show.result("handle", () -> MethodHandles.lookup()
                .findVirtual(String.class, "repeat", MethodType.methodType(String.class, int.class)).invoke("ab", 2));
        Show.result("exception", () -> Integer.parseInt("x"));
        Show.result("trace", () -> new Throwable().getStackTrace()[0].getClassName());
        Show.result("walker", () -> StackWalker.getInstance().walk(frames -> frames.findFirst().get().getClassName()));
        Show.result("loader", () -> ((Supplier<?>) new Isolated().guest.getConstructor().newInstance()).get().getClass());
        Thread thread = new Thread(() -> Show.value("thread", Thread.currentThread().getName().intern()), "worker");
        thread.start();
        thread.join();
    }
}
