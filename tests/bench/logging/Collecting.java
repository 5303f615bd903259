/** Short-lived trees with a few survivors: many cheap collections, which is where logging costs most. */
public class Collecting {
    private static final int ROUNDS = Integer.getInteger("rounds", 9), TREES = Integer.getInteger("trees", 100_000);

    record Tree(Tree left, Tree right) {}

    private static final Tree[] lasting = new Tree[16];

    private static Tree grow(int height) {
        return height == 0 ? null : new Tree(grow(height - 1), grow(height - 1));
    }

    private static long timeRound() {
        long start = System.nanoTime();
        for (int i = 0; i < TREES; i++)
            lasting[i % lasting.length] = grow(10);
        return System.nanoTime() - start;
    }

    public static void main(String[] arguments) {
        timeRound();
        long best = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++)
            best = Math.min(best, timeRound());
        System.out.println("result time " + best / 1000 + " us");
    }
}
