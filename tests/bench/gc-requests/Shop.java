import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** A service with many long-lived sessions. A request reads a few, builds a page, and may replace one. */
final class Shop {
    /** The heap for which the sessions are sized. */
    static final int MEGABYTES = Integer.getInteger("megabytes", 512);
    private static final int SESSIONS_FOR_EACH_MEGABYTE = 560;
    private static final int LINES = 40;

    record Item(int product, int count, Item next) {}

    record Session(String user, byte[] state, Item cart) {}

    record Line(Item item, byte[] text) {}

    private final Map<Integer, Session> sessions = new HashMap<>();
    private final SplittableRandom random;
    private final int size;
    private List<Line> lastPage;
    long checksum;

    /** One of {@code count} shops, which share out the sessions. */
    Shop(int index, int count) {
        random = new SplittableRandom(index);
        size = MEGABYTES * SESSIONS_FOR_EACH_MEGABYTE / count;
        for (int id = 0; id < size; id++)
            sessions.put(id, newSession(id));
    }

    private Session newSession(int id) {
        Item cart = null;
        for (int i = random.nextInt(6); i >= 0; i--)
            cart = new Item(random.nextInt(100_000), 1 + i, cart);
        return new Session(Integer.toString(id), new byte[200 + random.nextInt(500)], cart);
    }

    /** Allocates about 9 KB. */
    void serve() {
        List<Line> page = new ArrayList<>();
        while (page.size() < LINES) {
            Session session = sessions.get(random.nextInt(size));
            for (Item item = session.cart(); item != null; item = item.next()) {
                page.add(new Line(item, new byte[100 + item.product() % 100]));
                checksum += item.count() + session.user().length();
            }
        }
        lastPage = page;
        if (random.nextBoolean()) {
            int id = random.nextInt(size);
            sessions.put(id, newSession(id + lastPage.size()));
        }
    }
}
