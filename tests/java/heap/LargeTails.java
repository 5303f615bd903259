// options: -XX:+UseParallelGC -Dmedium=22
// options: -XX:+UseG1GC -Dmedium=350
// options: -XX:+UseConcMarkSweepGC -Dmedium=22
// options: -XX:+UseZGC
// options: -XX:+UseSemiSpaceGC
// options: -XX:+UseMarkSweepGC
// ibrik-options: -Xmx32m
// only: hosted
// own-process
// expect: medium arrays fill the heap: true
// expect: 33 KB arrays fill the heap: true
// expect: 64 KB arrays fill the heap: true
// expect: 1024 KB arrays fill the heap: true
// expect: all intact: true
// expect: the heap is no larger for that: true
import java.util.ArrayList;
import java.util.List;

/**
 * Arrays that are a little over half a region, or over a whole one, waste most of their last. Medium ones, of a
 * little over a third, waste the end of each.
 */
public class LargeTails {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    private static boolean areIntact = true;

    /** Returns the bytes that fitted. */
    private static long fill(List<Object[]> arrays, int size) {
        try {
            for (;;) {
                Object[] array = new Object[size / 4];
                array[array.length - 1] = arrays.size();
                arrays.add(array);
            }
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < arrays.size(); i++)
                areIntact &= (Integer) arrays.get(i)[arrays.get(i).length - 1] == i;
            return (long) arrays.size() * size;
        }
    }

    public static void main(String[] arguments) {
        long medium = fill(new ArrayList<>(2000), Integer.getInteger("medium", 33) << 10);
        System.out.println("medium arrays fill the heap: " + (medium > HEAP * 0.75 && medium < HEAP));
        Object[] last = null;
        for (int kilobytes : new int[] {33, 64, 1024}) {
            List<Object[]> arrays = new ArrayList<>(2000);
            long bytes = fill(arrays, kilobytes << 10);
            last = arrays.get(arrays.size() - 1); // it lies beyond where the heap ended at first
            arrays = null;
            System.out.println(kilobytes + " KB arrays fill the heap: " + (bytes > HEAP * 0.75 && bytes < HEAP));
        }
        long bytes = fill(new ArrayList<>(10_000), 4000) + last.length * 4;
        System.out.println("all intact: " + (areIntact && last[last.length - 1] instanceof Integer));
        System.out.println("the heap is no larger for that: " + (bytes < HEAP && Runtime.getRuntime().maxMemory() == HEAP));
    }
}
