// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.lang.reflect.Field;

/** The only reference to an object moves from where a marker has not been to where it has, and the source is nulled. */
public class MovedReferences extends Race {
    private static final Field ITEM = itemField();

    private final Object[] shelf = new Object[1021];
    private Object field;
    private Cell young = new Cell();

    private static Field itemField() {
        try {
            return Cell.class.getDeclaredField("item");
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    private Object exchangeWithShelf(int index, Object item) {
        Object previous = shelf[index];
        shelf[index] = item;
        return previous;
    }

    private Object exchangeWithField(Object item) {
        Object previous = field;
        field = item;
        return previous;
    }

    /** A compiler may leave out the barriers of stores into a new object. */
    private Object exchangeWithNewObject(Object item) {
        Object previous = young.item;
        Cell fresh = new Cell();
        fresh.item = item;
        young = fresh;
        return previous;
    }

    /** For a while, and perhaps through a pause, only the stack has it. */
    private static Object carry(Object item) {
        Thread.yield();
        return item;
    }

    @Override
    void step(Cell cell, int count) throws IllegalAccessException {
        Object item = cell.item;
        if (count % 61 == 0)
            ITEM.set(cell, null);
        else
            cell.item = null;
        if (item != null && count % 211 == 0)
            item = new Token(Token.checked(item)); // it will be promoted as the only holder of an old proof
        cell.item = switch (count % 7) {
            case 0 -> exchangeWithField(item);
            case 1 -> usesYoungHolders ? exchangeWithNewObject(item) : item;
            case 2 -> count % 100 == 0 ? carry(item) : item;
            default -> exchangeWithShelf(count % shelf.length, item);
        };
    }

    @Override
    void accountForOthers() {
        for (Object item : shelf)
            account(item);
        account(field);
        account(young.item);
    }

    public static void main(String[] arguments) throws InterruptedException {
        run(MovedReferences::new);
    }
}
