/** Long linked lists, which give a collector's second core next to nothing to do. */
public class Lists extends Workload {
    static final class Link {
        Link next;
        long value;
    }

    private final Link[] lists = new Link[3];

    @Override
    long run() {
        long sum = 0;
        for (int i = 0; i < 12; i++) {
            Link head = null;
            for (int j = 0; j < MEGABYTES * 3000; j++) {
                Link link = new Link();
                link.next = head;
                link.value = j;
                garbage = new long[8];
                head = link;
            }
            lists[i % lists.length] = head;
            sum += head.next.value;
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        new Lists().measure();
    }
}
