// own-process
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Mapped files that are shortened, and mapped files in great numbers. */
public class Mappings {
    private static final int PAGE = 4096, SIZE = 64 * PAGE;

    private static volatile long sink;

    /** The error may come some time after the access. */
    private static void access(String label, Show.Statement statement) {
        Show.failure(label, () -> {
            statement.run();
            for (int i = 0; i < 10; i++)
                Thread.sleep(1);
        });
    }

    private static long sum(ByteBuffer buffer) {
        long sum = 0;
        for (int i = 0; i < SIZE; i += 8)
            sum += buffer.getLong(i);
        return sum;
    }

    private static void shorten(MapMode mode) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("shortened " + mode, "rw")) {
            file.setLength(SIZE);
            MappedByteBuffer buffer = file.getChannel().map(mode, 0, SIZE);
            for (int i = 0; i < 100; i++)
                sink = sum(buffer);
            if (mode != MapMode.READ_ONLY)
                buffer.put(0, (byte) 1);
            file.setLength(PAGE + 1);
            access(mode + ", the rest of the last page", () -> sink = buffer.get(2 * PAGE - 1));
            for (int round = 0; round < 2; round++) {
                access("the next page", () -> sink = buffer.get(2 * PAGE));
                access("far beyond", () -> sink = buffer.get(SIZE - 1));
                access("a store", () -> buffer.put(3 * PAGE, (byte) 7));
                access("a copy", () -> buffer.get(0, new byte[SIZE]));
                access("a hot loop", () -> sink = sum(buffer));
            }
            file.seek(SIZE - 1);
            file.write(0);
            Show.result("grown again", () -> sum(buffer));
        }
    }

    private static void mapMany(int count) throws IOException {
        List<ByteBuffer> buffers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Path path = Files.createTempFile("mapped", null);
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                buffers.add(file.getChannel().map(MapMode.READ_WRITE, 0, 4).putInt(0, i));
            }
            Files.delete(path);
        }
        Show.value("many", buffers.stream().mapToLong(buffer -> buffer.getInt(0)).sum());
    }

    public static void main(String[] arguments) throws IOException {
        for (MapMode mode : List.of(MapMode.READ_ONLY, MapMode.READ_WRITE, MapMode.PRIVATE))
            shorten(mode);
        mapMany(1500);
    }
}
