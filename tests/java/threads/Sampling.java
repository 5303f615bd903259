import java.util.Arrays;

/** Another thread's stack makes sense wherever that thread is stopped, while its code is being replaced. */
public class Sampling {
    static volatile boolean isDone;
    static long sink;

    static int leaf(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++)
            sum += new int[i % 4 + 1].length;
        return sum;
    }

    static int middle(int n) {
        return leaf(n) + leaf(n / 2);
    }

    static void work() {
        while (!isDone)
            sink += middle(6);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread worker = new Thread(Sampling::work);
        worker.start(); // its stack ends in two methods named run: the hidden one of the lambda, and its own
        int wrong = 0;
        for (int samples = 0; samples < 50; Thread.yield()) {
            String names = String.join(" ", Arrays.stream(worker.getStackTrace()).map(e -> e.getMethodName()).toList());
            if (!names.endsWith("work run run"))
                continue;
            samples++;
            if (!"leaf middle work run run".endsWith(names))
                wrong++;
        }
        isDone = true;
        worker.join();
        Show.value("impossible stacks", wrong);
    }
}
