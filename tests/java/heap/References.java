// options: -Xmx24m
// ibrik-options: -XX:+VerifyBeforeGC -XX:+VerifyAfterGC
// collectors
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

public class References {
    private static void strengths() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object strong = new Object();
        Reference<Object> kept = new WeakReference<>(strong, queue);
        Reference<Object> soft = new SoftReference<>(new Object(), queue);
        Reference<Object> weakToSoft = new WeakReference<>(soft.get());
        Reference<Object> weak = new WeakReference<>(new Object(), queue);
        System.gc();
        Show.value("weak cleared and queued", weak.get() == null && queue.remove() == weak);
        Show.value("soft kept", soft.get() != null && weakToSoft.get() == soft.get());

        Reference<Object> phantom = new PhantomReference<>(new Object(), queue);
        Show.value("phantom gives nothing", phantom.get() == null);
        System.gc();
        Show.value("phantom cleared and queued", queue.remove() == phantom && phantom.refersTo(null));

        Garbage.exhaust();
        Show.value("soft cleared before the error", soft.get() == null && queue.remove() == soft);
        Show.value("and what it held", weakToSoft.get() == null);
        Show.value("strong kept", kept.refersTo(strong) && queue.poll() == null);
        kept.clear();
        Show.value("cleared by hand", kept.get() == null && queue.poll() == null);
    }

    private static void behindASoftReference() {
        Object strong = new Object();
        SoftReference<List<WeakReference<Object>>> soft =
                new SoftReference<>(List.of(new WeakReference<>(new Object()), new WeakReference<>(strong)));
        System.gc();
        Show.value("behind a soft reference", soft.get().get(0).get() == null && soft.get().get(1).get() == strong);
    }

    /** Enough of them for several workers, in both generations, through young collections. */
    private static void many() throws InterruptedException {
        ReferenceQueue<int[]> queue = new ReferenceQueue<>();
        List<int[]> strong = new ArrayList<>();
        List<WeakReference<int[]>> references = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            int[] referent = {i};
            references.add(new WeakReference<>(referent, queue));
            if (i % 3 == 0)
                strong.add(referent);
            if (i % 1000 == 999)
                Garbage.make(6);
        }
        System.gc();
        for (int i = 0; i < 2000; i++)
            queue.remove();
        boolean isRight = queue.poll() == null;
        for (int i = 0; i < references.size(); i++)
            isRight &= references.get(i).get() == (i % 3 == 0 ? strong.get(i / 3) : null);
        Show.value("many", isRight);
    }

    private static void library() throws InterruptedException {
        Map<Object, String> map = new WeakHashMap<>();
        Object key = new Object();
        map.put(key, "kept");
        map.put(new Object(), "lost");
        Show.value("WeakHashMap", Garbage.collectUntil(() -> map.size() == 1) + " " + map.get(key));

        AtomicInteger cleaned = new AtomicInteger();
        Cleaner.create().register(new Object(), cleaned::incrementAndGet);
        Show.value("Cleaner", Garbage.collectUntil(() -> cleaned.get() == 1));
    }

    private static void internedStrings() {
        String kept = new StringBuilder("interned and ").append("kept").toString().intern();
        Reference<String> lost = new WeakReference<>(new StringBuilder("interned and ").append("lost").toString().intern());
        for (int i = 0; i < 6000; i++)
            Garbage.sink = Integer.toHexString(i * 7919).intern();
        Garbage.make(10);
        System.gc();
        Show.value("interned string collected", lost.get() == null);
        Show.value("interned string moved", new String(kept.toCharArray()).intern() == kept);
    }

    public static void main(String[] arguments) throws InterruptedException {
        strengths();
        behindASoftReference();
        many();
        library();
        internedStrings();
    }
}
