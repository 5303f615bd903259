// options: -Xmx128m
// ibrik-options: -XX:+UseZGC -XX:+VerifyDuringGC
// own-process
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * The heap is so full that threads which only read must compact regions in place, and each cycle follows the last at
 * once. Relocation must outlast those compactions, or the next cycle would clear the marks that they go by.
 */
public class CrowdedCycles {
    private static final int ITEMS = 60_000, STEPS = 2_000_000;
    private static final int READERS = 2, SLEEPER_DEPTH = 1000, BALLAST_SIZE = 2_000_000, BALLAST_DROPPED = 2;

    record Item(int id) {}

    private static final Item[] items = new Item[ITEMS];
    private static final List<byte[]> ballast = new ArrayList<>(100);
    private static volatile boolean isOver, isIntact = true;

    private static void fillHeap() {
        try {
            for (; ; )
                ballast.add(new byte[BALLAST_SIZE]);
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < BALLAST_DROPPED; i++)
                ballast.remove(ballast.size() - 1);
        }
    }

    private static void read() {
        for (int id = 0; !isOver; id = (id + 1) % ITEMS)
            if (items[id].id() != id)
                isIntact = false;
    }

    /** The collector visits these stacks before it copies, which gives the readers a start. */
    private static void sleepAt(int depth) {
        if (depth > 0)
            sleepAt(depth - 1);
        while (!isOver)
            LockSupport.park();
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int id = 0; id < ITEMS; id++)
            items[id] = new Item(id);
        SplittableRandom random = new SplittableRandom(1);
        Thread[] readers = new Thread[READERS];
        for (int i = 0; i < READERS; i++) {
            readers[i] = new Thread(CrowdedCycles::read);
            readers[i].start();
        }
        Thread sleeper = new Thread(() -> sleepAt(SLEEPER_DEPTH));
        sleeper.setDaemon(true);
        sleeper.start();
        fillHeap();
        for (int step = 0; step < STEPS; step++) {
            int id = random.nextInt(ITEMS);
            items[id] = new Item(id);
        }
        ballast.clear();
        isOver = true;
        for (Thread reader : readers)
            reader.join();
        System.out.println("intact: " + isIntact);
    }
}
