import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Runs a test on both kinds of writable file system: the host's, and the one in memory. */
final class Places {
    interface Test {
        void run(Path directory) throws Exception;
    }

    private static String current;

    private Places() {}

    static void inEach(Test test) throws Exception {
        for (Path parent : new Path[] {Path.of("").toAbsolutePath(), Path.of("/tmp")}) {
            Path directory = Files.createTempDirectory(parent, "place");
            current = directory.toString();
            test.run(directory);
            remove(directory);
        }
    }

    /** Like Show.result, without the directory's random name. */
    static void show(String label, Show.Action action) {
        Object outcome;
        try {
            outcome = action.run();
        } catch (Throwable thrown) {
            outcome = thrown;
        }
        Show.value(label, String.valueOf(outcome).replace(current, "."));
    }

    static void attempt(String label, Show.Statement statement) {
        show(label, () -> {
            statement.run();
            return "done";
        });
    }

    private static void remove(Path directory) throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList())
                Files.delete(path);
        }
    }
}
