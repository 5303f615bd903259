import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Files in the working directory, and standard output. */
public class Filing {
    private static final int BLOCK = 64 << 10;

    private static long create(int count) throws IOException {
        Path folder = Files.createDirectory(Path.of("many" + count));
        for (int i = 0; i < count; i++)
            Files.writeString(folder.resolve("file" + i), "contents " + i);
        return count;
    }

    private static long read(int count) throws IOException {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += Files.readString(Path.of("many" + count, "file" + i)).length();
        return sum;
    }

    private static long walk(int count) throws IOException {
        try (Stream<Path> paths = Files.walk(Path.of("many" + count))) {
            return paths.filter(Files::isRegularFile).count();
        }
    }

    private static long delete(int count) throws IOException {
        try (Stream<Path> paths = Files.walk(Path.of("many" + count))) {
            return paths.sorted(Comparator.reverseOrder()).filter(path -> path.toFile().delete()).count();
        }
    }

    private static long write(OutputStream stream, int blocks) throws IOException {
        byte[] block = "some words of a line, and then more".repeat(BLOCK).substring(0, BLOCK).getBytes();
        try (stream) {
            for (int i = 0; i < blocks; i++)
                stream.write(block);
        }
        return blocks;
    }

    private static long drain(InputStream stream) throws IOException {
        try (stream) {
            return stream.transferTo(OutputStream.nullOutputStream());
        }
    }

    private static long map(int blocks) throws IOException {
        long sum = 0;
        try (FileChannel channel = FileChannel.open(Path.of("large" + blocks))) {
            MappedByteBuffer buffer = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            while (buffer.hasRemaining())
                sum += buffer.getLong();
        }
        return sum;
    }

    private static long mapMany(int count) throws IOException {
        List<MappedByteBuffer> buffers = new ArrayList<>();
        try (FileChannel channel = FileChannel.open(Files.write(Path.of("pages"), new byte[64 * count]))) {
            for (int i = 0; i < count; i++)
                buffers.add(channel.map(FileChannel.MapMode.READ_ONLY, 64L * i, 64));
        }
        return buffers.stream().mapToLong(MappedByteBuffer::get).sum();
    }

    private static long seek(int count) throws IOException {
        long sum = 0;
        try (RandomAccessFile file = new RandomAccessFile("records" + count, "rw")) {
            for (int i = 0; i < count; i++) {
                file.seek(i * 7919L % count * 16);
                file.write(i);
                sum += file.getFilePointer();
            }
        }
        return sum;
    }

    private static long compress(int blocks) throws IOException {
        write(new GZIPOutputStream(new FileOutputStream("packed")), blocks);
        return drain(new GZIPInputStream(new FileInputStream("packed")));
    }

    private static long print(PrintStream stream, int count) {
        for (int i = 0; i < count; i++)
            stream.println("line " + i);
        return count;
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("create small files", 400, Filing::create);
        Feature.time("read small files", 400, Filing::read);
        Feature.time("walk small files", 400, Filing::walk);
        Feature.time("delete small files", 400, Filing::delete);
        Feature.time("write a large file", 100, blocks -> write(new FileOutputStream("large" + blocks), blocks));
        Feature.time("read a large file", 100, blocks -> drain(new FileInputStream("large" + blocks)));
        Feature.time("map a large file", 100, Filing::map);
        Feature.time("copy a large file", 100, blocks -> Files.size(Files.copy(Path.of("large" + blocks), Path.of("copy" + blocks))));
        Feature.time("many mappings", 1000, Filing::mapMany);
        Feature.time("seek and write", 5000, Filing::seek);
        Feature.time("gzip", 20, Filing::compress);
        Feature.time("print lines", 3000, count -> print(System.out, count));
    }
}
