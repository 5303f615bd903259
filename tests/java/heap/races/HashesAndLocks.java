// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.util.concurrent.atomic.AtomicLong;

/** Objects get their identity hashes, and are locked, contended for and waited on, while they move. */
public class HashesAndLocks extends Race {
    static final class Counter {
        long value;
    }

    private static final Counter[] COUNTERS = new Counter[61];
    private static final AtomicLong INCREMENTS = new AtomicLong();

    private final int[] hashes = new int[CELLS];

    private void checkHash(Token token) {
        int hash = System.identityHashCode(token);
        if (hashes[token.id] != 0 && hashes[token.id] != hash)
            throw new AssertionError("the hash of token " + token.id + " has changed");
        hashes[token.id] = hash;
    }

    /** Other threads and pauses come between the read and the write. */
    private static void increment(Counter counter, int count) throws InterruptedException {
        synchronized (counter) {
            if (count % 4096 == 0)
                counter.wait(1);
            long value = counter.value;
            if (count % 64 == 0)
                Thread.yield();
            counter.value = value + 1;
        }
        INCREMENTS.incrementAndGet();
    }

    private void holdAll(Cell cell, int depth) {
        Object item = cell.item;
        synchronized (item) {
            if (depth > 0 && cell.next != null)
                holdAll(cell.next, depth - 1);
            else
                Thread.yield();
            checkHash(Token.checked(item));
            if (!Thread.holdsLock(cell.item))
                throw new AssertionError("a lock was left behind");
        }
        if (Thread.holdsLock(cell.item))
            throw new AssertionError("a lock was not released");
    }

    @Override
    void step(Cell cell, int count) throws InterruptedException {
        Token token = Token.checked(cell.item);
        if (count % 11 == 0) { // its successor gets a hash on a later round, perhaps when it is old
            cell.item = new Token(token.id);
            hashes[token.id] = 0;
        } else if (count % 101 == 0) {
            holdAll(cell, 20);
        } else if (count % 3 == 0) {
            checkHash(token);
        }
        if (count % 8 == 0)
            increment(COUNTERS[count / 8 % COUNTERS.length], count);
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < COUNTERS.length; i++)
            COUNTERS[i] = new Counter();
        run(HashesAndLocks::new);
        long balance = INCREMENTS.get();
        for (Counter counter : COUNTERS)
            balance -= counter.value;
        Show.value("updates lost", balance);
    }
}
