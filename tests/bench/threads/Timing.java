import java.util.function.IntConsumer;

/** Times an operation that several threads repeat, after a shorter round to warm up. */
final class Timing {
    private Timing() {}

    interface Round {
        /** Returns how many operations were done. */
        long run(int repetitions) throws InterruptedException;
    }

    static void report(String name, int repetitions, Round round) throws InterruptedException {
        round.run(repetitions / 4);
        long start = System.nanoTime();
        long operations = round.run(repetitions);
        long elapsed = System.nanoTime() - start;
        System.out.println(name + " did " + operations);
        System.out.println("result " + name + " " + elapsed / operations + " ns");
    }

    /** Each thread is given its place in `threads`, which is full before any of them starts. */
    static void runAll(Thread[] threads, IntConsumer body) throws InterruptedException {
        for (int i = 0; i < threads.length; i++) {
            int number = i;
            threads[i] = new Thread(() -> body.accept(number));
        }
        for (Thread thread : threads) {
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
