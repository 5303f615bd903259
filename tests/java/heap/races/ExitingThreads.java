// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent

/** Threads move a few references each and exit, so that whatever their barriers have noted fills no buffer. */
public class ExitingThreads extends Race {
    private static final int MOVES = 40;

    private final Object[] shelf = new Object[1021];

    private void move(Cell from, int place) {
        for (int i = 0; i < MOVES && from != null; i++, from = from.next) {
            int index = (place + i) % shelf.length;
            Object item = from.item;
            from.item = shelf[index];
            shelf[index] = item;
        }
    }

    @Override
    void step(Cell cell, int count) throws InterruptedException {
        if (count % 199 != 0)
            return;
        Thread mover = new Thread(() -> move(cell, count % shelf.length));
        mover.start();
        mover.join();
    }

    @Override
    void accountForOthers() {
        for (Object item : shelf)
            account(item);
    }

    public static void main(String[] arguments) throws InterruptedException {
        run(ExitingThreads::new);
    }
}
