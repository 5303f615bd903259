/**
 * Times some work at one size and then at ten times that, so that growth shows beside the ratio to the peer. There is
 * no warming up. {@code -Dshrink=N} divides the sizes, and {@code -Donly=TEXT} picks the names that contain the text.
 */
final class Feature {
    private static final int SHRINK = Integer.getInteger("shrink", 1);
    private static final String ONLY = System.getProperty("only", "");

    private Feature() {}

    interface Work {
        /** Returns a checksum, which must be the same on every JVM. */
        long run(int size) throws Exception;
    }

    interface Part {
        void run(int number) throws Exception;
    }

    static void time(String name, int size, Work work) throws Exception {
        if (!name.contains(ONLY))
            return;
        for (int factor : new int[] {1, 10}) {
            long start = System.nanoTime();
            long checksum = work.run(Math.max(1, size / SHRINK) * factor);
            long elapsed = System.nanoTime() - start;
            System.out.println(name + " gave " + checksum);
            System.out.println("result " + name + " x" + factor + " " + elapsed / 1000 + " us");
        }
    }

    static void inThreads(int count, Part part) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int number = i;
            threads[i] = new Thread(() -> {
                try {
                    part.run(number);
                } catch (Exception failure) {
                    failure.printStackTrace();
                    System.exit(1);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads)
            thread.join();
    }
}
