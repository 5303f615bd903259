// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Concurrent cycles alone deal with old references, finalizers, interned strings and classes. */
public class OldGarbage {
    private static final List<Object> HELD = new ArrayList<>();
    private static volatile Token risen;

    static final class Mortal {
        final Token token = new Token(7);

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            risen = token;
        }
    }

    private static <T> T hold(T object) {
        HELD.add(object);
        return object;
    }

    private static void await(String label, BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; i < 100 && !condition.getAsBoolean(); i++) {
            Race.makeGarbage(8); // a cycle may take young objects as alive
            System.gc();
            Thread.sleep(i);
        }
        Show.value(label, condition.getAsBoolean());
    }

    private static Object guestClass() throws ReflectiveOperationException {
        Class<?> guest = hold(new Isolated()).guest;
        Class.forName(guest.getName(), true, guest.getClassLoader());
        return guest;
    }

    public static void main(String[] arguments) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Token kept = new Token(1);
        Reference<Object> toKept = new WeakReference<>(kept), weak = new WeakReference<>(hold(new Token(2)));
        Reference<Object> phantom = new PhantomReference<>(hold(new Mortal()), queue);
        Reference<Object> interned = new WeakReference<>(hold(Integer.toString(86_753_091).intern()));
        Reference<Object> large = new WeakReference<>(hold(new byte[3 << 20]));
        Reference<Object> guest = new WeakReference<>(guestClass());
        Reference<Object> young = new WeakReference<>(new Object());
        System.gc();
        Show.value("young object freed at once", young.refersTo(null));
        Race.makeGarbage(48);
        System.gc();
        Show.value("kept while held", weak.get() != null && interned.get() != null && guest.get() != null);

        HELD.clear();
        await("weak reference cleared", () -> weak.refersTo(null));
        await("large array freed", () -> large.refersTo(null));
        await("interned string freed", () -> interned.refersTo(null));
        await("finalized", () -> risen != null);
        await("phantom reference cleared", () -> phantom.refersTo(null));
        Show.value("and queued", queue.remove() == phantom);
        await("class unloaded", () -> guest.refersTo(null));
        Show.value("survivors", Token.checked(risen).id + " " + (toKept.get() == Token.checked(kept)));
    }
}
