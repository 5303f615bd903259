/** Integer arithmetic over arrays: a sieve, a checksum, Collatz series and an edit distance. */
public class IntegerLoops extends Benchmark {
    private static int countPrimes(int limit) {
        boolean[] isComposite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (!isComposite[n]) {
                count++;
                for (int multiple = 2 * n; multiple < limit; multiple += n) {
                    isComposite[multiple] = true;
                }
            }
        }
        return count;
    }

    private static int cyclicRedundancyCheck(byte[] bytes) {
        int remainder = -1;
        for (byte b : bytes) {
            remainder ^= b & 0xff;
            for (int bit = 0; bit < 8; bit++) {
                remainder = remainder >>> 1 ^ 0xedb88320 & -(remainder & 1);
            }
        }
        return ~remainder;
    }

    private static int collatzSteps(int limit) {
        int steps = 0;
        for (int start = 1; start < limit; start++) {
            for (long n = start; n != 1; steps++) {
                n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            }
        }
        return steps;
    }

    private static int editDistance(byte[] text, int length) {
        int[][] cost = new int[length + 1][length + 1];
        for (int i = 0; i <= length; i++) {
            cost[i][0] = i;
            cost[0][i] = i;
        }
        for (int i = 1; i <= length; i++) {
            for (int j = 1; j <= length; j++) {
                int substitution = cost[i - 1][j - 1] + (text[i] == text[length + j] ? 0 : 1);
                cost[i][j] = Math.min(substitution, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
        }
        return cost[length][length];
    }

    @Override
    long round() {
        byte[] text = new byte[50_000];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) ('a' + random(4));
        }
        return (long) countPrimes(500_000) + cyclicRedundancyCheck(text) + collatzSteps(8000) + editDistance(text, 400);
    }

    public static void main(String[] arguments) {
        new IntegerLoops().measure(arguments, 766427171L);
    }
}
