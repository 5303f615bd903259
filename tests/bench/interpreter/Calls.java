/** Static and private calls: recursion, and backtracking through small helpers. */
public class Calls extends Benchmark {
    private static final int QUEENS = 8;

    private final int[] columns = new int[QUEENS];

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    private static int takeuchi(int x, int y, int z) {
        return y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
    }

    private static long greatestCommonDivisor(long a, long b) {
        return b == 0 ? a : greatestCommonDivisor(b, a % b);
    }

    private boolean attacks(int earlierRow, int row, int column) {
        return columns[earlierRow] == column || Math.abs(columns[earlierRow] - column) == row - earlierRow;
    }

    private boolean isSafe(int row, int column) {
        for (int earlierRow = 0; earlierRow < row; earlierRow++) {
            if (attacks(earlierRow, row, column)) {
                return false;
            }
        }
        return true;
    }

    private int countSolutions(int row) {
        if (row == QUEENS) {
            return 1;
        }
        int count = 0;
        for (int column = 0; column < QUEENS; column++) {
            if (isSafe(row, column)) {
                columns[row] = column;
                count += countSolutions(row + 1);
            }
        }
        return count;
    }

    @Override
    long round() {
        long sum = fibonacci(28) + takeuchi(22, 14, 8) + countSolutions(0);
        for (int i = 1; i < 30_000; i++) {
            sum += greatestCommonDivisor(i * 7919L, 1_234_567_890L + i);
        }
        return sum;
    }

    public static void main(String[] arguments) {
        new Calls().measure(arguments, 788912L);
    }
}
