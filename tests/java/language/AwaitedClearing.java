// options: -Xmx16m -Xbatch
import java.lang.ref.WeakReference;

/** An optimiser may neither hoist a weak reference's referent out of a loop nor keep it in a register. */
public class AwaitedClearing {
    static Object sink;

    static void await(WeakReference<?> reference) {
        while (reference.get() != null)
            sink = new byte[256];
    }

    static boolean isCleared(boolean collects) {
        var local = new WeakReference<>(new Object());
        collect(collects);
        return local.get() == null;
    }

    /** Its handler keeps it from being inlined, so the collection happens below the optimised frame. */
    static void collect(boolean collects) {
        try {
            if (collects)
                System.gc();
        } catch (SecurityException impossible) {
            throw new AssertionError(impossible);
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 2; i++)
            await(new WeakReference<>(new Object()));
        for (int i = 0; i < 20 * Show.HOT; i++)
            isCleared(false);
        Show.value("cleared", isCleared(true));
    }
}
