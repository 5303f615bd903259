/** Litmus tests: outcomes that the Java memory model forbids never appear. */
public class MemoryModel {
    static final int ROUNDS = 30_000;

    static class Cell {
        volatile int x, y;
        int seenX, seenY;
        long payload;
        volatile boolean isPublished;
    }

    record Frozen(long value, int[] values) {}

    static volatile long wide;
    static volatile boolean isDone;
    static Frozen racy = new Frozen(1, new int[] {1});

    static void race(Runnable first, Runnable second) throws InterruptedException {
        Thread other = new Thread(first);
        other.start();
        second.run();
        other.join();
    }

    /** Each side writes one variable and then reads the other. At least one must see a write. */
    static long storeBuffering(Cell[] cells) throws InterruptedException {
        race(() -> {
            for (Cell cell : cells) {
                cell.x = 1;
                cell.seenY = cell.y;
            }
        }, () -> {
            while (cells[0].x == 0)
                Thread.yield();
            for (Cell cell : cells) {
                cell.y = 1;
                cell.seenX = cell.x;
            }
        });
        return java.util.Arrays.stream(cells).filter(cell -> cell.seenX + cell.seenY == 0).count();
    }

    static void publication(Cell[] cells) throws InterruptedException {
        race(() -> {
            for (Cell cell : cells) {
                cell.payload = -1;
                cell.isPublished = true;
                wide = ~wide;
                racy = new Frozen(1, new int[] {1});
            }
        }, () -> {
            int violations = 0;
            for (Cell cell : cells) {
                while (!cell.isPublished)
                    Thread.yield();
                long seen = wide;
                Frozen frozen = racy;
                if (cell.payload != -1 || seen != 0 && seen != -1 || frozen.value() != frozen.values()[0])
                    violations++;
            }
            Show.value("stale, torn or unfinished", violations);
        });
    }

    public static void main(String[] arguments) throws InterruptedException {
        Cell[] cells = new Cell[ROUNDS];
        java.util.Arrays.setAll(cells, i -> new Cell());
        Show.value("reordered", storeBuffering(cells));
        publication(cells);
        // On one core this needs preemption, and the collection needs the loop to reach a safepoint.
        race(() -> {
            while (!isDone)
                continue;
        }, () -> {
            Thread.yield();
            System.gc();
            isDone = true;
        });
        Show.value("spinning ended", isDone);
    }
}
