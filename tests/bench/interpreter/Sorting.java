import java.util.Arrays;
import java.util.Comparator;

/** Sorting by hand and with the library: primitives, and objects through a comparator. */
public class Sorting extends Benchmark {
    record Parcel(int weight, int destination) {}

    private static void siftDown(int[] heap, int parent, int size) {
        int value = heap[parent];
        for (int child = 2 * parent + 1; child < size; child = 2 * parent + 1) {
            if (child + 1 < size && heap[child + 1] > heap[child]) {
                child++;
            }
            if (heap[child] <= value) {
                break;
            }
            heap[parent] = heap[child];
            parent = child;
        }
        heap[parent] = value;
    }

    private static void heapSort(int[] values) {
        for (int i = values.length / 2 - 1; i >= 0; i--) {
            siftDown(values, i, values.length);
        }
        for (int end = values.length - 1; end > 0; end--) {
            int largest = values[0];
            values[0] = values[end];
            values[end] = largest;
            siftDown(values, 0, end);
        }
    }

    @Override
    long round() {
        int[] values = new int[40_000];
        Parcel[] parcels = new Parcel[8000];
        for (int i = 0; i < values.length; i++) {
            values[i] = random(1_000_000);
        }
        for (int i = 0; i < parcels.length; i++) {
            parcels[i] = new Parcel(random(1000), random(50));
        }
        int[] copy = values.clone();
        heapSort(values);
        Arrays.sort(copy);
        Arrays.sort(parcels, Comparator.comparingInt(Parcel::destination).thenComparingInt(Parcel::weight));
        long sum = Arrays.hashCode(values) + 3L * Arrays.hashCode(copy);
        for (Parcel parcel : parcels) {
            sum = 31 * sum + parcel.weight();
        }
        return sum;
    }

    public static void main(String[] arguments) {
        new Sorting().measure(arguments, -2428023631046897086L);
    }
}
