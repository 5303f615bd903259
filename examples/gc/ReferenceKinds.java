import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;

/**
 * A weak reference goes with the next collection, and a soft one when memory runs short. A phantom reference only
 * tells that its object is gone; Cleaner is built on that. Interned strings are held weakly too.
 *
 * <pre>ibrik run -Xmx32m examples/gc/ReferenceKinds.java</pre>
 */
public class ReferenceKinds {
    public static void main(String[] arguments) throws InterruptedException {
        var queue = new ReferenceQueue<Object>();
        var soft = new SoftReference<>(new byte[14 << 20]);
        var weak = new WeakReference<>(new Object());
        var interned = new WeakReference<>(Long.toString(System.nanoTime()).intern());
        var phantom = new PhantomReference<>(new Object(), queue);
        var cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Object(), cleaned::countDown);

        System.gc();
        System.out.println("weak is cleared: " + weak.refersTo(null));
        System.out.println("interned string is gone: " + interned.refersTo(null));
        System.out.println("phantom is queued: " + (queue.remove() == phantom));
        cleaned.await();
        System.out.println("the cleaner has run");
        System.out.println("soft is cleared: " + soft.refersTo(null));

        byte[] needed = new byte[18 << 20];
        System.out.println("soft is cleared, to make room for " + (needed.length >> 20) + " MB: " + soft.refersTo(null));
    }
}
