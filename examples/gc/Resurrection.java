/**
 * An object can save itself in finalize(), but only once: the Finalizer thread never calls it a second time.
 *
 * <pre>ibrik run examples/gc/Resurrection.java</pre>
 */
public class Resurrection {
    static volatile Resurrection saved;

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
        System.out.println("finalize() runs on " + Thread.currentThread().getName());
        saved = this;
    }

    public static void main(String[] arguments) throws InterruptedException {
        saved = new Resurrection();
        for (int death = 1; death <= 2; death++) {
            saved = null;
            System.gc();
            Thread.sleep(500);
            System.out.println("after death " + death + (saved != null ? " it lives" : " it is gone"));
        }
    }
}
