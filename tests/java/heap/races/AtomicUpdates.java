// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Compare-and-set on slots whose objects are moving must neither fail for no reason nor lose an update. */
public class AtomicUpdates extends Race {
    private static final VarHandle ITEM = itemHandle();
    /** Each holds a token whose number counts the updates of all threads. */
    private static final AtomicReferenceArray<Token> COUNTERS = new AtomicReferenceArray<>(509);
    private static final AtomicLong INCREMENTS = new AtomicLong();

    private final AtomicReferenceArray<Object> shelf = new AtomicReferenceArray<>(1021);
    private final Cell twin = new Cell();
    private Object twinsItem;

    private static VarHandle itemHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, "item", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static void expect(boolean isRight, String operation) {
        if (!isRight)
            throw new AssertionError(operation + " went wrong in a slot that no other thread uses");
    }

    private void increment(int index) {
        for (Token old = COUNTERS.get(index);
                !COUNTERS.compareAndSet(index, old, new Token(Token.checked(old).id + 1));)
            old = COUNTERS.get(index);
        INCREMENTS.incrementAndGet();
    }

    /** The expected value comes from another slot, so this one may not have been read since its object moved. */
    private void compareUnread(Cell cell, Object item) {
        expect(!ITEM.compareAndSet(cell, (Object) this, (Object) null), "a failing compareAndSet");
        expect(ITEM.compareAndSet(cell, item, item), "compareAndSet");
    }

    @Override
    void step(Cell cell, int count) {
        int place = count % shelf.length();
        switch (count % 7) {
            case 0, 1 -> cell.item = shelf.getAndSet(place, (Object) ITEM.getAndSet(cell, (Object) null));
            case 2 -> {
                Object item = cell.item, other = shelf.get(place);
                expect(shelf.compareAndSet(place, other, item), "compareAndSet");
                expect((Object) ITEM.compareAndExchange(cell, item, other) == item, "compareAndExchange");
            }
            case 3 -> compareUnread(twin, twinsItem);
            case 4 -> increment(count % COUNTERS.length());
            default -> {}
        }
        if (count % 4001 == 0)
            twin.item = twinsItem = cell.item;
    }

    @Override
    void accountForOthers() {
        for (int i = 0; i < shelf.length(); i++)
            account(shelf.get(i));
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < COUNTERS.length(); i++)
            COUNTERS.set(i, new Token(0));
        run(AtomicUpdates::new);
        long balance = INCREMENTS.get();
        for (int i = 0; i < COUNTERS.length(); i++)
            balance -= Token.checked(COUNTERS.get(i)).id;
        Show.value("updates lost", balance);
    }
}
