import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Files in the working directory and in the temporary one, and standard output. */
public class Filing {
    private static final int BLOCK = 64 << 10;
    private static Path home;

    private static long create(int count) throws IOException {
        Path folder = Files.createDirectory(home.resolve("many" + count));
        for (int i = 0; i < count; i++)
            Files.writeString(folder.resolve("file" + i), "contents " + i);
        return count;
    }

    private static long read(int count) throws IOException {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += Files.readString(home.resolve("many" + count + "/file" + i)).length();
        return sum;
    }

    private static long walk(int count) throws IOException {
        try (Stream<Path> paths = Files.walk(home.resolve("many" + count))) {
            return paths.filter(Files::isRegularFile).count();
        }
    }

    private static long holdOpen(int count) throws IOException {
        List<FileChannel> channels = new ArrayList<>();
        for (int i = 0; i < count; i++)
            channels.add(FileChannel.open(home.resolve("many" + count + "/file" + i)));
        for (FileChannel channel : channels)
            channel.close();
        return channels.size();
    }

    private static long mapEach(int count) throws IOException {
        List<MappedByteBuffer> buffers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            try (FileChannel channel = FileChannel.open(home.resolve("many" + count + "/file" + i))) {
                buffers.add(channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()));
            }
        }
        return buffers.stream().mapToLong(MappedByteBuffer::get).sum();
    }

    private static long delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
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

    private static Path large(int blocks) {
        return home.resolve("large" + blocks);
    }

    private static long fillMapping(int blocks) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(home.resolve("filled" + blocks).toFile(), "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, (long) blocks * BLOCK);
            for (int offset = 0; offset < buffer.limit(); offset += 512)
                buffer.putInt(offset, offset);
            return buffer.force().getInt(512);
        }
    }

    private static long lengthen(int count) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(home.resolve("lengthened" + count).toFile(), "rw")) {
            for (long i = 0; i < count; i++) {
                file.setLength((i + 1) * BLOCK);
                file.seek(i * BLOCK);
                file.write(1);
            }
            return file.length();
        }
    }

    private static long watch(int count) throws Exception {
        try (WatchService watcher = home.getFileSystem().newWatchService()) {
            for (int i = 0; i < count; i++)
                Files.createDirectory(home.resolve("watched" + count + "-" + i)).register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            long sum = 0;
            for (int i = 0; i < count; i++) {
                Files.createFile(home.resolve("watched" + count + "-" + i + "/new"));
                sum += watcher.take().pollEvents().size();
            }
            return sum;
        }
    }

    private static long map(int blocks) throws IOException {
        long sum = 0;
        try (FileChannel channel = FileChannel.open(large(blocks))) {
            MappedByteBuffer buffer = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            while (buffer.hasRemaining())
                sum += buffer.getLong();
        }
        return sum;
    }

    private static long mapMany(int count) throws IOException {
        List<MappedByteBuffer> buffers = new ArrayList<>();
        try (FileChannel channel = FileChannel.open(Files.write(home.resolve("pages" + count), new byte[64 * count]))) {
            for (int i = 0; i < count; i++)
                buffers.add(channel.map(FileChannel.MapMode.READ_ONLY, 64L * i, 64));
        }
        return buffers.stream().mapToLong(MappedByteBuffer::get).sum();
    }

    private static long seek(int count) throws IOException {
        long sum = 0;
        try (RandomAccessFile file = new RandomAccessFile(home.resolve("records" + count).toFile(), "rw")) {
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

    private static long print(int count, String text) {
        for (int i = 0; i < count; i++)
            System.out.println(text + i);
        return count;
    }

    private static void timeIn(Path parent, String place) throws Exception {
        home = Files.createTempDirectory(parent, "filing");
        Feature.time("create small files" + place, 400, Filing::create);
        Feature.time("read small files" + place, 400, Filing::read);
        Feature.time("walk small files" + place, 400, Filing::walk);
        Feature.time("hold small files open" + place, 400, Filing::holdOpen);
        Feature.time("map small files" + place, 400, Filing::mapEach);
        Feature.time("delete small files" + place, 400, count -> delete(home.resolve("many" + count)));
        Feature.time("write a large file" + place, 100, blocks -> write(Files.newOutputStream(large(blocks)), blocks));
        Feature.time("read a large file" + place, 100, blocks -> drain(new FileInputStream(large(blocks).toFile())));
        Feature.time("map a large file" + place, 100, Filing::map);
        Feature.time("copy a large file" + place, 100, blocks -> Files.size(Files.copy(large(blocks), home.resolve("copy" + blocks))));
        Feature.time("fill a mapping" + place, 100, Filing::fillMapping);
        Feature.time("many mappings" + place, 1000, Filing::mapMany);
        Feature.time("seek and write" + place, 5000, Filing::seek);
        Feature.time("lengthen a file" + place, 400, Filing::lengthen);
        Feature.time("watch folders" + place, 200, Filing::watch);
        delete(home);
    }

    public static void main(String[] arguments) throws Exception {
        timeIn(Path.of("."), "");
        timeIn(Path.of(System.getProperty("java.io.tmpdir")), ", temporary");
        Feature.time("gzip", 20, Filing::compress);
        Feature.time("print lines", 3000, count -> print(count, "line "));
        Feature.time("print blocks", 4, blocks -> print(blocks, "a line of a block\n".repeat(4000)));
    }
}
