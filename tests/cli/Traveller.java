import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The program on the tests' sticks. Each argument is a step, as VERB or VERB=VALUE. */
public final class Traveller {
    private Traveller() {}

    private static native void freeze();

    private static native void reset();

    private static native void crash();

    private static native void crashInLock(boolean ofFiles);

    /** Fills most of the heap on every core, collects, and checks that all is still there. */
    private static boolean exercisesMemory(int megabytes) {
        List<long[]> kept = new ArrayList<>();
        IntStream.range(0, megabytes * 8).parallel().forEach(i -> {
            long[] block = new long[16 * 1024];
            if (Arrays.stream(block).anyMatch(word -> word != 0)) throw new AssertionError("dirty memory");
            Arrays.fill(block, i);
            synchronized (kept) {
                kept.add(block);
            }
        });
        System.gc();
        long count = kept.size();
        return kept.stream().mapToLong(block -> block[0] + block[block.length - 1]).sum() == count * (count - 1);
    }

    private static String mapped(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            ByteBuffer bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            return java.nio.charset.StandardCharsets.UTF_8.decode(bytes).toString().trim();
        }
    }

    private static String names(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList().toString();
        }
    }

    private static String attemptToWrite(Path path) {
        try {
            Files.writeString(path, "written\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            return "written";
        } catch (IOException e) {
            return e.getMessage();
        }
    }

    /** Keeps other cores within the kernel's locks for most of their time. */
    private static void startScribblers() throws InterruptedException {
        CountDownLatch rounds = new CountDownLatch(100);
        for (int i = 0; i < 3; i++) {
            Thread scribbler = new Thread(() -> {
                try (FileChannel file = FileChannel.open(Files.createTempFile(null, null), StandardOpenOption.WRITE)) {
                    for (ByteBuffer bytes = ByteBuffer.allocateDirect(1 << 20);; rounds.countDown()) file.write(bytes.clear(), 0);
                } catch (IOException e) {
                    throw new java.io.UncheckedIOException(e);
                }
            });
            scribbler.setDaemon(true);
            scribbler.start();
        }
        rounds.await();
    }

    private static void take(String step) throws Exception {
        String[] parts = step.split("=", 2);
        String value = parts.length > 1 ? parts[1] : "";
        switch (parts[0]) {
            case "say" -> System.out.println("[" + value + "]");
            case "warn" -> System.err.println(value);
            case "cores" -> System.out.println("cores " + Runtime.getRuntime().availableProcessors());
            case "memory" -> System.out.println("memory " + exercisesMemory(Integer.parseInt(value)));
            case "german" -> System.out.println(String.format(Locale.GERMANY, "%,.2f", 1234.5));
            case "variable" -> System.out.println(System.getenv(value));
            case "property" -> System.out.println(System.getProperty(value));
            case "class" -> System.out.println(Class.forName(value).getName());
            case "read" -> System.out.println(Files.readString(Path.of(value)).trim());
            case "map" -> System.out.println(mapped(Path.of(value)));
            case "list" -> System.out.println(names(Path.of(value)));
            case "write" -> System.out.println(attemptToWrite(Path.of(value)));
            case "fill" -> Files.write(Path.of("large"), new byte[Integer.parseInt(value) << 20]);
            case "input" -> System.out.println(new BufferedReader(new InputStreamReader(System.in)).readLine());
            case "exit" -> System.exit(Integer.parseInt(value));
            case "sleep" -> Thread.sleep(Long.MAX_VALUE);
            case "library" -> System.loadLibrary(value);
            case "scribble" -> startScribblers();
            case "freeze" -> freeze();
            case "reset" -> reset();
            case "crash" -> crash();
            case "crash-in-lock" -> crashInLock(false);
            case "crash-in-files" -> crashInLock(true);
            default -> throw new IllegalArgumentException(step);
        }
    }

    /** A step such as 24M:crash is taken only in a heap of that size, which tells a sweep's runs apart. */
    public static void main(String[] steps) throws Exception {
        long heap = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("-Xms\\d+m"))
                .mapToLong(option -> Long.parseLong(option.replaceAll("\\D", "")))
                .sum();
        for (String step : steps) {
            if (!step.matches("(?s)\\d+M:.*")) take(step);
            else if (step.startsWith(heap + "M:")) take(step.substring(step.indexOf(':') + 1));
        }
    }
}
