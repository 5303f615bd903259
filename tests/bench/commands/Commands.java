import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs on HotSpot, and times what the command that {@code -Dibrik} names does on the host. There is no peer for that. */
public class Commands {
    private static final int PAUSES = 10_000, FILES = 300;

    private static long ibrik(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, System.getProperty("ibrik"));
        int status = new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT).start().waitFor();
        if (status != 0)
            throw new IOException(command + " ended with status " + status);
        return status;
    }

    private static void writeLog(int pauses) throws IOException {
        try (BufferedWriter log = Files.newBufferedWriter(Path.of(pauses + ".log"))) {
            log.write("[0.001s][info][gc] Using Serial\n");
            for (int i = 0; i < pauses; i++)
                log.write(String.format(Locale.ROOT, "[%.3fs][info][gc] GC(%d) Pause Young (Allocation Failure) 40M->8M(64M) %.3fms%n",
                        (i + 1) * 0.02, i, 1 + i * 7919L % 5000 / 1000.0));
        }
    }

    private static void writeFiles(int count) throws IOException {
        Path folder = Files.createDirectory(Path.of("files" + count));
        Files.copy(Path.of(System.getProperty("java.class.path"), "Commands.class"), folder.resolve("Commands.class"));
        for (int i = 0; i < count; i++)
            Files.write(folder.resolve("a resource, number " + i), new byte[10_000]);
    }

    public static void main(String[] arguments) throws Exception {
        for (int factor : new int[] {1, 10}) {
            writeLog(PAUSES * factor);
            writeFiles(FILES * factor);
        }
        Feature.time("report as text", PAUSES, pauses -> ibrik("report", pauses + ".log"));
        Feature.time("report as a page", PAUSES, pauses -> ibrik("report", pauses + ".log", "-o", "report.html"));
        Feature.time("image", FILES, count -> ibrik("image", "-o", count + ".img", "-cp", "files" + count, "Commands"));
    }
}
