import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Tests that share one JVM, to save boots. They have the same options, and their classes share a folder. */
final class Batch {
    private static final int SIZE_LIMIT = 40; // keeps jobs of similar length

    final List<JavaTest> tests = new ArrayList<>();
    private final Path classes;

    private Batch(Path classes) throws IOException {
        this.classes = classes;
        Project.delete(classes);
        Files.createDirectories(classes);
        Files.copy(Project.BUILD.resolve("runner/BatchMain.class"), classes.resolve("BatchMain.class"));
    }

    static List<Batch> group(List<JavaTest> tests) throws IOException {
        List<Batch> batches = new ArrayList<>();
        for (JavaTest test : tests) {
            Batch batch = batches.stream().filter(candidate -> candidate.accepts(test)).findFirst().orElse(null);
            if (batch == null) {
                batch = new Batch(Project.BUILD.resolve("batches/" + batches.size()));
                batches.add(batch);
            }
            batch.add(test);
        }
        return batches;
    }

    private Path placeOf(JavaTest test, Path file) {
        return classes.resolve(test.program().classes.relativize(file));
    }

    private boolean accepts(JavaTest test) {
        Target any = Target.named("hosted");
        return tests.size() < SIZE_LIMIT && tests.get(0).launch(any, classes).equals(test.launch(any, classes))
                && Project.files(test.program().classes, "")
                           .stream()
                           .noneMatch(file -> differs(file, placeOf(test, file)));
    }

    private static boolean differs(Path file, Path namesake) {
        try {
            return Files.exists(namesake) && Files.mismatch(file, namesake) >= 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void add(JavaTest test) throws IOException {
        tests.add(test);
        for (Path file : Project.files(test.program().classes, "")) {
            Files.createDirectories(placeOf(test, file).getParent());
            Files.copy(file, placeOf(test, file), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** Runs some of its tests. If one ends the JVM, the rest get a new one. */
    void run(List<JavaTest> chosen, Target target, BiConsumer<JavaTest, Command.Result> judge) {
        for (int done = 0; done < chosen.size();) {
            done += runUntilEnd(chosen.subList(done, chosen.size()), target, judge);
        }
    }

    private int runUntilEnd(List<JavaTest> chosen, Target target, BiConsumer<JavaTest, Command.Result> judge) {
        List<String> names = chosen.stream().map(test -> test.program().mainClass).toList();
        Command.Result all = Command.run(
                Project.command(chosen.get(0).launch(target, classes), "BatchMain", names), "", TestRunner.PATIENCE);
        String[] outputs = all.output().split(BatchMain.SEPARATOR, -1);
        String[] errors = all.error().split(BatchMain.SEPARATOR, -1);
        for (int i = 0; i < outputs.length; i++) {
            int status = i == outputs.length - 1 ? all.status() : 0;
            judge.accept(chosen.get(i),
                    new Command.Result(status, outputs[i], errors[Math.min(i, errors.length - 1)], all.time()));
        }
        return outputs.length;
    }
}
