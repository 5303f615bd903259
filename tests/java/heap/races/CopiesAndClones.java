// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.util.Arrays;

/** References move in bulk, by every kind of array copy and by cloning, and their sources are wiped. */
public class CopiesAndClones extends Race {
    private static final int WIDTH = 24;

    static final class Box implements Cloneable {
        Object first, second;

        Box copy() throws CloneNotSupportedException {
            return (Box) clone();
        }
    }

    private final Object[] nulls = new Object[WIDTH], scratch = new Object[WIDTH];
    private final Token[] typed = new Token[WIDTH];
    private final Object[] large = new Object[300_000]; // has regions to itself
    private Object[] row = new Object[WIDTH];
    private Box box = new Box();

    private void exchangeWithLarge(int count) {
        int place = count % 97 * (large.length / 97);
        System.arraycopy(large, place, scratch, 0, WIDTH);
        System.arraycopy(row, 0, large, place, WIDTH);
        System.arraycopy(scratch, 0, row, 0, WIDTH);
    }

    /** Each element's class is checked on the way. */
    private void exchangeWithTyped() {
        Token[] leaving = typed.clone();
        System.arraycopy(row, 0, typed, 0, WIDTH);
        System.arraycopy(leaving, 0, row, 0, WIDTH);
    }

    private void rotate() {
        Object last = row[WIDTH - 1];
        System.arraycopy(row, 0, row, 1, WIDTH - 1);
        row[0] = last;
    }

    private void replaceRow(Object[] copy, boolean fills) {
        if (fills)
            Arrays.fill(row, null);
        else
            System.arraycopy(nulls, 0, row, 0, WIDTH);
        row = copy;
    }

    private void exchangeWithClone(Cell cell) throws CloneNotSupportedException {
        Box copy = box.copy();
        box.first = box.second = null;
        Object leaving = copy.second;
        copy.second = copy.first;
        copy.first = cell.item;
        cell.item = leaving;
        box = copy;
    }

    @Override
    void step(Cell cell, int count) throws CloneNotSupportedException {
        Object item = cell.item;
        cell.item = row[count % WIDTH];
        row[count % WIDTH] = item;
        switch (count % (usesYoungHolders ? 23 : 7)) {
            case 0 -> exchangeWithLarge(count);
            case 3 -> rotate();
            case 7 -> exchangeWithTyped();
            case 11 -> replaceRow(Arrays.copyOfRange(row, 0, WIDTH), true);
            case 9 -> replaceRow(row.clone(), true);
            case 14 -> replaceRow(Arrays.copyOf(row, WIDTH), false);
            case 17 -> exchangeWithClone(cell);
            default -> {}
        }
    }

    @Override
    void accountForOthers() {
        for (Object[] items : new Object[][] {row, typed, large, {box.first, box.second}})
            for (Object item : items)
                account(item);
    }

    public static void main(String[] arguments) throws InterruptedException {
        run(CopiesAndClones::new);
    }
}
