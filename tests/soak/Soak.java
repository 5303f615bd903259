import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Soak SECONDS PATIENCE DESCRIPTION...: runs applications in rounds, several at once, and reads the gauges between
 * rounds. Fails on a wrong result, on a leak, or if no application finishes within PATIENCE seconds.
 */
public class Soak {
    private static final int AT_ONCE = 4;
    private static final int QUIETING_COLLECTIONS = 5;

    private final List<Application> applications = new ArrayList<>();
    private final CompletionService<Void> workers = new ExecutorCompletionService<>(Executors.newFixedThreadPool(AT_ONCE));
    private final History history = new History();
    private final Duration patience;

    private Soak(Duration patience) {
        this.patience = patience;
    }

    public static void main(String[] arguments) {
        try {
            Application.divideStandardOutput();
            Soak soak = new Soak(Duration.ofSeconds(Long.parseLong(arguments[1])));
            for (String description : List.of(arguments).subList(2, arguments.length)) {
                soak.applications.add(new Application(Path.of(description)));
            }
            soak.runFor(Duration.ofSeconds(Long.parseLong(arguments[0])));
            System.exit(soak.history.judge() ? 0 : 1);
        } catch (Throwable failure) {
            failure.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1); // an application's threads or shutdown hooks may be what hangs
        }
    }

    private void runFor(Duration duration) throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        for (int round = 1; round <= History.FEWEST_SAMPLES || System.nanoTime() - start < duration.toNanos(); round++) {
            Collections.shuffle(applications, new Random(round));
            runRound();
            becomeQuiet();
            System.out.printf("round %d, %d s: %s%n", round, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start), history.sample());
        }
    }

    private void runRound() throws InterruptedException, ExecutionException, TimeoutException {
        for (Application application : applications) {
            workers.submit(() -> {
                application.runAndCheck();
                return null;
            });
        }
        for (int left = applications.size(); left > 0; left--) {
            Future<Void> finished = workers.poll(patience.toSeconds(), TimeUnit.SECONDS);
            if (finished == null) {
                printThreads();
                throw new TimeoutException("HANG: no application has finished for " + patience.toSeconds() + " s");
            }
            finished.get();
        }
    }

    /** Each collection lets cleaners and finalizers free what the next one can collect. */
    private static void becomeQuiet() throws InterruptedException {
        for (int i = 0; i < QUIETING_COLLECTIONS; i++) {
            System.runFinalization();
            Thread.sleep(80);
            System.gc();
        }
    }

    private static void printThreads() {
        for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)) {
            System.err.print(thread);
        }
    }
}
