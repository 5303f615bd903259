// options: -Xbatch
// ibrik-options: -XX:+DeoptimizeALot
// collectors
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.concurrent.SynchronousQueue;

/** Code that newer code has replaced is freed with what it holds, but not while a frame is in it. */
public class SupersededCode {
    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static final SynchronousQueue<Integer> QUEUE = new SynchronousQueue<>();

    static WeakReference<Object> retarget(int length) throws Exception {
        StringBuilder text = new StringBuilder("x".repeat(length));
        SITE.setTarget(MethodHandles.lookup().bind(text, "length", MethodType.methodType(int.class)));
        return new WeakReference<>(text);
    }

    static long call(boolean waits) throws Throwable {
        long sum = waits ? QUEUE.take() + QUEUE.take() : 0;
        for (int i = 0; i < Show.HOT; i++)
            sum += (int) INVOKER.invokeExact();
        return sum;
    }

    static long repeat() throws Throwable {
        long sum = 0;
        for (int i = 0; i < 10; i++)
            sum += call(false);
        return sum;
    }

    static void waitInCall() {
        try {
            System.out.println("the waiter has " + call(true));
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    public static void main(String[] arguments) throws Throwable {
        WeakReference<Object> first = retarget(1);
        long sum = repeat();
        Thread waiter = new Thread(SupersededCode::waitInCall);
        waiter.start();
        QUEUE.put(10);
        retarget(2);
        sum += repeat();
        QUEUE.put(20);
        waiter.join();
        retarget(3);
        sum += repeat();
        System.gc();
        System.out.println(sum + ", and the first target is gone: " + first.refersTo(null));
    }
}
