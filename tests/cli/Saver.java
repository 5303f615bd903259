import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.SyncFailedException;
import java.lang.management.ManagementFactory;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** Leaves files for saving_test.sh to find on a stick. Each argument is a step, as VERB or VERB=NUMBER. */
public final class Saver {
    private static final List<long[]> HELD = new ArrayList<>();

    private Saver() {}

    /** What seq(1) prints. */
    private static byte[] numbers(int first, int last) {
        StringBuilder lines = new StringBuilder();
        for (int i = first; i <= last; i++) lines.append(i).append('\n');
        return lines.toString().getBytes(StandardCharsets.US_ASCII);
    }

    private static void writeFiles() throws IOException {
        Files.write(Files.createDirectories(Path.of("a folder/Größen")).resolve("日本語.txt"), numbers(1, 200_000));
        Files.write(Path.of("12:30.log"), numbers(1, 3));
        try (FileChannel channel = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                     StandardOpenOption.WRITE)) {
            MappedByteBuffer bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, 6);
            bytes.put(numbers(1, 3));
        }
    }

    private static void writeSparse(long megabytes) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("sparse", "rw")) {
            file.seek((megabytes << 20) - 2);
            file.write(numbers(1, 3));
        }
    }

    private static void sync() throws IOException {
        try (FileOutputStream file = new FileOutputStream("synced", true)) {
            file.getFD().sync();
            System.out.println("synced");
        } catch (SyncFailedException e) {
            System.out.println("not synced");
        }
    }

    /** Each round extends a log, replaces a file, adds one and removes another. */
    private static void saveForEver() throws IOException {
        try (FileOutputStream log = new FileOutputStream("log"); FileChannel folder = FileChannel.open(Path.of("."))) {
            for (int round = 1;; round++) {
                log.write(numbers(round * 100 - 99, round * 100));
                Files.write(Path.of("state.tmp"), numbers(round, round + 999));
                Files.move(Path.of("state.tmp"), Path.of("state"), StandardCopyOption.ATOMIC_MOVE);
                Files.write(Path.of("result of round " + round), numbers(1, round));
                Files.deleteIfExists(Path.of("result of round " + (round - 9)));
                folder.force(true);
                System.out.println("round " + round + " is saved");
            }
        }
    }

    /** Half is one array. */
    private static void hold(int megabytes) {
        HELD.add(new long[megabytes << 16]);
        for (int i = 0; i < megabytes * 64; i++) HELD.add(new long[1 << 10]);
    }

    private static void dump() {
        try {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap("heap.hprof", true);
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
    }

    /** Follows the lengths of a dump's records, which must lead to the last one and to the end of the file. */
    private static void checkDump(int leastMegabytes) throws IOException {
        long size = 31;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream("heap.hprof")))) {
            in.skipNBytes(size);
            for (int tag = 0; tag != 0x2C;) {
                tag = in.readUnsignedByte();
                long length = in.readLong() & 0xFFFFFFFFL;
                in.skipNBytes(length);
                size += 9 + length;
            }
        }
        boolean isWhole = size == Files.size(Path.of("heap.hprof")) && size >> 20 >= leastMegabytes;
        System.out.println(isWhole ? "whole dump" : "dump of " + size + " bytes");
    }

    public static void main(String[] steps) throws Exception {
        for (String step : steps) {
            String[] parts = step.split("=");
            int number = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
            switch (parts[0]) {
                case "files" -> writeFiles();
                case "sparse" -> writeSparse(number);
                case "sync" -> sync();
                case "rounds" -> saveForEver();
                case "hold" -> hold(number);
                case "dump" -> dump();
                case "check" -> checkDump(number);
                case "pause" -> {
                    System.out.println("paused " + number);
                    while (System.in.read() != '\n') continue;
                }
                default -> throw new IllegalArgumentException(step);
            }
        }
    }
}
