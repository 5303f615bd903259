// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
// collectors
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;

@SuppressWarnings("deprecation")
public class Finalization {
    private static final AtomicInteger FINALIZED = new AtomicInteger();
    private static volatile Phoenix risen;
    private static volatile String finalizerThread;

    static class Phoenix {
        final int[] contents = {42};
        final Reference<Object> inner = new WeakReference<>(new Object());

        @Override
        protected void finalize() {
            finalizerThread = Thread.currentThread().getName();
            FINALIZED.incrementAndGet();
            risen = this;
        }
    }

    static class Counted implements Cloneable {
        Counted copy() throws CloneNotSupportedException {
            return (Counted) clone();
        }

        @Override
        protected void finalize() {
            FINALIZED.incrementAndGet();
            throw new IllegalStateException("is ignored");
        }
    }

    private static Reference<?>[] watch(Phoenix phoenix) {
        return new Reference<?>[] {new WeakReference<>(phoenix), new PhantomReference<>(phoenix, null),
            new WeakReference<>(phoenix.contents)};
    }

    public static void main(String[] arguments) throws Exception {
        Reference<?>[] watchers = watch(new Phoenix());
        System.gc();
        while (risen == null)
            Thread.sleep(1);
        Show.value("risen on", finalizerThread);
        Show.value("its fields", risen.contents);
        Show.value("weak references were cleared first", watchers[0].refersTo(null) && watchers[2].refersTo(null));
        Show.value("the phantom was not", !watchers[1].refersTo(null));
        Show.value("a reference that it holds is cleared later", Garbage.collectUntil(() -> risen.inner.refersTo(null)));
        risen = null;
        Show.value("second death", Garbage.collectUntil(() -> watchers[1].refersTo(null)));
        Show.value("finalized", FINALIZED.getAndSet(0));

        for (int i = 0; i < 1000; i++)
            Garbage.sink = new Counted().copy();
        Garbage.make(10);
        Show.value("originals and clones", Garbage.collectUntil(() -> FINALIZED.get() == 2000));
    }
}
