import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a program in an empty scratch folder, and stops it if it stays silent for too long. */
final class Command {
    private static final long OUTPUT_LIMIT = 64 << 20;
    private static final int STOPPED = -1;

    /** The streams are decoded as Latin-1, which keeps every byte. */
    record Result(int status, String output, String error, Duration time) {
        String ending() {
            return status == STOPPED ? "timed out" : "exit status " + status;
        }
    }

    private Command() {}

    static Result run(List<String> words, String input, Duration patience) {
        return run(words, input, patience, OutputStream.nullOutputStream());
    }

    /** The same, and shows the standard output as it comes. */
    static Result watch(List<String> words, Duration patience) {
        return run(words, "", patience, System.out);
    }

    private static Result run(List<String> words, String input, Duration patience, OutputStream echo) {
        try {
            Path scratch = Files.createTempDirectory(Files.createDirectories(Project.BUILD.resolve("scratch")), "");
            try {
                return runIn(scratch, words, input, patience, echo);
            } finally {
                Project.delete(scratch);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Result runIn(Path scratch, List<String> words, String input, Duration patience, OutputStream echo)
            throws IOException, InterruptedException {
        Path output = scratch.resolve("output");
        Path error = scratch.resolve("error");
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(Files.createDirectory(scratch.resolve("work")).toFile())
                .redirectInput(Files.writeString(scratch.resolve("input"), input).toFile())
                .redirectOutput(output.toFile())
                .redirectError(error.toFile());
        builder.environment().keySet().removeAll(
                List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"));
        builder.environment().put("LC_ALL", "C.UTF-8");
        builder.environment().put("JAVA_HOME", Project.JDK.toString());
        long start = System.nanoTime();
        int status = await(builder.start(), output, patience, echo);
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        return new Result(status, Files.readString(output, StandardCharsets.ISO_8859_1),
                Files.readString(error, StandardCharsets.ISO_8859_1), time);
    }

    private static int await(Process process, Path output, Duration patience, OutputStream echo)
            throws IOException, InterruptedException {
        try (InputStream news = Files.newInputStream(output)) {
            long deadline = System.nanoTime() + patience.toNanos();
            while (!process.waitFor(1, TimeUnit.SECONDS)) {
                if (Files.size(output) > OUTPUT_LIMIT || System.nanoTime() - deadline > 0) {
                    process.descendants().forEach(ProcessHandle::destroyForcibly);
                    process.destroyForcibly().waitFor();
                    return STOPPED;
                }
                if (news.transferTo(echo) > 0) {
                    deadline = System.nanoTime() + patience.toNanos();
                }
            }
            news.transferTo(echo);
            return process.exitValue();
        }
    }
}
