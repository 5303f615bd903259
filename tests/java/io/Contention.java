import java.io.FileOutputStream;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Several threads append to one file, fault on one mapping and replace one name, all at once. */
public class Contention {
    private static final int THREADS = 4;
    private static final int ROUNDS = 40;
    private static final int STRIDE = 20_000;

    public static void main(String[] arguments) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        Places.inEach(directory -> {
            try (FileChannel channel = FileChannel.open(
                    Files.createFile(directory.resolve("mapped")), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                MappedByteBuffer shared = channel.map(FileChannel.MapMode.READ_WRITE, 0, ROUNDS * STRIDE);
                List<Callable<Integer>> tasks = new ArrayList<>();
                for (int i = 0; i < THREADS; i++) {
                    int number = i;
                    tasks.add(() -> work(directory, shared, number));
                }
                for (Future<Integer> seen : pool.invokeAll(tasks))
                    Show.value("whole versions seen", seen.get());
            }
            Show.value("appended", sum(directory.resolve("log")));
            Show.value("stored", sum(directory.resolve("mapped")));
        });
        pool.shutdown();
    }

    private static int work(Path directory, MappedByteBuffer shared, int number) throws Exception {
        Path latest = directory.resolve("latest");
        String version = "v".repeat(number + 1) + ".";
        int whole = 0;
        try (FileOutputStream log = new FileOutputStream(directory.resolve("log").toFile(), true)) {
            for (int round = 0; round < ROUNDS; round++) {
                log.write(number + 1);
                shared.put(round * STRIDE + number, (byte) (number + 1));
                Files.move(Files.writeString(directory.resolve("draft" + number), version), latest, StandardCopyOption.ATOMIC_MOVE);
                whole += Files.readString(latest).matches("v+\\.") ? 1 : 0;
            }
        }
        return whole;
    }

    private static int sum(Path file) throws Exception {
        int sum = 0;
        for (byte value : Files.readAllBytes(file))
            sum += value;
        return sum;
    }
}
