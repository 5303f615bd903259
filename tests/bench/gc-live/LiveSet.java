// options: -Xms256m -Xmx256m -Dlive=100
// options: -Xms2g -Xmx2g -Dlive=1000
// options: -Xms10g -Xmx10g -Dlive=8000
// machine: --memory 11G
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** The pauses of a few cycles over a live set of some size, which a thread changes meanwhile. */
public class LiveSet {
    private static final int NODES_IN_A_LIST = 1024;
    private static final int PAYLOAD = 480; // so that a node takes about half a kilobyte on every side

    record Node(Node next, byte[] payload) {}

    private static volatile boolean isOver;

    private static Node list() {
        Node first = null;
        for (int i = 0; i < NODES_IN_A_LIST; i++)
            first = new Node(first, new byte[PAYLOAD]);
        return first;
    }

    /** Replaces about 50 MB a second. */
    private static void change(Node[] lists) {
        for (int i = 0; !isOver; i++) {
            lists[(int) (i * 7919L % lists.length)] = list();
            LockSupport.parkNanos(10_000_000);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        int megabytes = Integer.getInteger("live");
        Node[] lists = new Node[2 * megabytes];
        Arrays.setAll(lists, i -> list());
        Thread changer = new Thread(() -> change(lists));
        changer.start();
        for (int i = 0; i < 2 + 1000 / megabytes; i++)
            System.gc();
        isOver = true;
        changer.join();
        new PauseLog().summarize(megabytes + " MB");
    }
}
