/** A fixed piece of work with a known checksum, timed over a number of rounds. */
abstract class Benchmark {
    private long seed;

    /** Does the work once, and returns a checksum of what it computed. */
    abstract long round();

    /** A pseudo-random number below {@code bound}. Every round gets the same series. */
    final int random(int bound) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33) % bound;
    }

    /**
     * The number of rounds is the first argument, or else the property {@code rounds}. Untimed rounds come first.
     */
    final void measure(String[] arguments, long checksum) {
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : Integer.getInteger("rounds", 10);
        for (int i = Integer.getInteger("warmups", 1); i > 0; i--) {
            check(checksum);
        }
        long start = System.nanoTime();
        for (int i = 0; i < rounds; i++) {
            check(checksum);
        }
        long microseconds = (System.nanoTime() - start) / 1000;
        System.out.println("result " + getClass().getName() + " " + microseconds + " us");
    }

    private void check(long checksum) {
        seed = 1;
        long actual = round();
        if (actual != checksum) {
            throw new AssertionError(getClass().getName() + " computed " + actual + ", not " + checksum);
        }
    }
}
