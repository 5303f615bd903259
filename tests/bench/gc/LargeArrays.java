/** Arrays of between half a percent and three percent of the heap, replaced at random. */
public class LargeArrays extends Workload {
    private final long[][] arrays = new long[20][];

    @Override
    long run() {
        long sum = 0;
        for (int i = 0; i < 600; i++) {
            long[] array = new long[MEGABYTES * (650 + random(3300))];
            array[array.length - 1] = i;
            int slot = random(arrays.length);
            sum += arrays[slot] == null ? 0 : arrays[slot][arrays[slot].length - 1];
            arrays[slot] = array;
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        new LargeArrays().measure();
    }
}
