// options: -Xmx8m
// ibrik-options: -XX:+UseZGC -XX:+VerifyDuringGC
// own-process

/** The heap is full, and then every other object dies. No region is empty, so one must be compacted in place. */
public class FullHeap {
    static final class Link {
        final int id, hash = System.identityHashCode(this);
        final long[] payload = new long[20];
        Link next;

        Link(int id, Link next) {
            this.id = id;
            this.next = next;
            payload[19] = id;
        }
    }

    private static Link newest;

    private static int fill() {
        int added = 0;
        try {
            for (; ; added++)
                newest = new Link(newest == null ? 0 : newest.id + 1, newest);
        } catch (OutOfMemoryError full) {
            return added;
        }
    }

    private static int dropEveryOther() {
        int dropped = 0;
        for (Link link = newest; link != null && link.next != null; link = link.next, dropped++)
            link.next = link.next.next;
        return dropped;
    }

    private static boolean isIntact() {
        for (Link link = newest; link != null; link = link.next)
            if (link.payload[19] != link.id || link.hash != System.identityHashCode(link)
                    || (link.next != null && link.next.id >= link.id))
                return false;
        return true;
    }

    public static void main(String[] arguments) {
        fill();
        boolean isIntact = true, regainsRoom = true;
        for (int round = 0; round < 3; round++) {
            int dropped = dropEveryOther();
            regainsRoom &= fill() > dropped * 0.8;
            isIntact &= isIntact();
        }
        newest = null;
        System.out.println("intact: " + isIntact + ", room regained: " + regainsRoom);
    }
}
