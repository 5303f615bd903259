// options: -Xms96m -Xmx96m -Xmn24m
// collectors
import java.util.Arrays;
import java.util.Random;

/** Several workers of a copying collector reach the same objects at once, and must agree on one copy of each. */
public class OneCopy {
    private static final int COUNT = 40_000;

    static final class Cell {
        Cell neighbour;
        Object contents;
    }

    private static Object garbage;

    /** The same cells in the same order, backward, and at random, so that workers meet in every way. */
    private static int[][] orders() {
        Random random = new Random(1);
        int[][] orders = new int[4][COUNT];
        Arrays.setAll(orders[0], i -> i);
        Arrays.setAll(orders[1], i -> i);
        Arrays.setAll(orders[2], i -> COUNT - 1 - i);
        Arrays.setAll(orders[3], i -> random.nextInt(COUNT));
        return orders;
    }

    private static Cell[] cells() {
        Cell[] cells = new Cell[COUNT];
        for (int i = 0; i < COUNT; i++) {
            cells[i] = new Cell();
            cells[i].neighbour = i % 8 == 0 ? null : cells[i - 1];
            cells[i].contents = i % 1000 == 0 ? new byte[i] : i % 2 == 0 ? new Object[] {cells[i]} : null;
        }
        return cells;
    }

    private static int countDuplicates(Cell[][] views, int[][] orders) {
        int count = 0;
        for (int i = 0; i < COUNT; i++) {
            Cell cell = views[0][i];
            for (int view = 1; view < views.length; view++)
                count += views[view][i] == views[0][orders[view][i]] ? 0 : 1;
            count += cell.neighbour == null || cell.neighbour == views[0][i - 1] ? 0 : 1;
            count += cell.contents instanceof Object[] array && array[0] != cell ? 1 : 0;
        }
        return count;
    }

    public static void main(String[] arguments) {
        int[][] orders = orders();
        int duplicates = 0;
        for (int round = Integer.getInteger("rounds", 8); round > 0; round--) {
            Cell[] cells = cells();
            Cell[][] views = new Cell[orders.length][COUNT];
            for (int view = 0; view < views.length; view++)
                for (int i = 0; i < COUNT; i++)
                    views[view][i] = cells[orders[view][i]];
            for (int i = 0; i < 24 * 128; i++)
                garbage = new byte[8192];
            duplicates += countDuplicates(views, orders);
        }
        System.out.println("duplicates: " + duplicates);
    }
}
