import java.util.BitSet;
import java.util.function.Supplier;

/**
 * Threads that work against a collector. Each goes round a long chain of old cells, and so is now ahead of a
 * concurrent marker and now behind it. Meanwhile the main thread asks for one collection after another, which a
 * concurrent collector runs as cycles. For a long run: {@code -Dcycles=10000}.
 */
abstract class Race {
    static final int CELLS = 8000;
    static final int THREADS = 2;
    private static final int CYCLES = Integer.getInteger("cycles", 6);
    private static final int STEPS_IN_A_STRIDE = 256;

    static final class Cell {
        Cell next;
        Object item;
    }

    /** A store here keeps a compiler from optimising an allocation away. */
    static Object garbage;

    /** Dead young objects can keep a token alive, and so hide a fault. In every other cycle none get to hold one. */
    static volatile boolean usesYoungHolders;

    private static volatile boolean isOver;

    private final Cell first = new Cell();
    private final BitSet found = new BitSet();
    private volatile int strides;

    /** Gives each cell the token of its number. */
    Race() {
        Cell cell = first;
        for (int i = 0; i < CELLS; i++, cell = cell.next) {
            cell.item = new Token(i);
            garbage = new Token(i); // leaves gaps to sweep, and reasons to relocate
            cell.next = i + 1 < CELLS ? new Cell() : null;
        }
    }

    abstract void step(Cell cell, int count) throws Exception;

    /** Calls {@link #account} for each token that is not in a cell. */
    void accountForOthers() {}

    final void account(Object item) {
        if (item == null)
            return;
        int id = Token.checked(item).id;
        if (found.get(id))
            throw new AssertionError("token " + id + " is in two places");
        found.set(id);
    }

    private void audit() {
        found.clear();
        for (Cell cell = first; cell != null; cell = cell.next)
            account(cell.item);
        accountForOthers();
        if (found.cardinality() != CELLS)
            throw new AssertionError("token " + found.nextClearBit(0) + " is lost");
    }

    private void work() {
        try {
            Cell cell = first;
            for (int count = 0; !isOver; count++, cell = cell.next == null ? first : cell.next) {
                step(cell, count & Integer.MAX_VALUE);
                if (count % STEPS_IN_A_STRIDE == 0) {
                    garbage = new byte[8000];
                    strides++;
                    Thread.yield();
                }
            }
            audit();
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    /** Whatever the scheduler does, no cycle begins before this has moved on. */
    private void awaitProgress() {
        for (int start = strides; strides - start < 4;)
            Thread.yield();
    }

    static void makeGarbage(int megabytes) {
        for (int i = 0; i < megabytes * 256; i++)
            garbage = new byte[4096];
    }

    static void run(Supplier<Race> factory) throws InterruptedException {
        Race[] races = new Race[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            races[i] = factory.get();
            threads[i] = new Thread(races[i]::work);
        }
        makeGarbage(32); // the cells grow old
        isOver = false;
        for (Thread thread : threads)
            thread.start();
        for (int i = 0; i < CYCLES; i++) {
            usesYoungHolders = i % 2 == 1;
            for (Race race : races)
                race.awaitProgress();
            System.gc();
        }
        makeGarbage(16); // over whatever was freed by mistake
        isOver = true;
        for (Thread thread : threads)
            thread.join();
        Show.value("tokens intact", races[0].found.cardinality());
    }
}
