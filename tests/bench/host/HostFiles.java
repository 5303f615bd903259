import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Traffic between the machine and its host: files in the working directory, and standard output. */
public class HostFiles {
    private static final int SMALL_FILES = 500;
    private static final int BLOCKS = 1024;
    private static final byte[] BLOCK = new byte[64 << 10];

    interface Work {
        void run() throws IOException;
    }

    private static void time(String name, Work work) throws IOException {
        long start = System.nanoTime();
        work.run();
        long microseconds = (System.nanoTime() - start) / 1000;
        System.out.println("result " + name + " " + microseconds + " us");
    }

    private static void createSmallFiles() throws IOException {
        Path folder = Files.createDirectory(Path.of("small"));
        for (int i = 0; i < SMALL_FILES; i++) {
            Files.writeString(folder.resolve(Integer.toString(i)), "contents");
        }
    }

    private static void readAndDeleteSmallFiles() throws IOException {
        long bytes = 0;
        try (Stream<Path> files = Files.list(Path.of("small"))) {
            for (Path file : files.toList()) {
                bytes += Files.readAllBytes(file).length;
                Files.delete(file);
            }
        }
        System.out.println(bytes);
    }

    private static void writeLargeFile() throws IOException {
        try (OutputStream out = Files.newOutputStream(Path.of("large"))) {
            for (int i = 0; i < BLOCKS; i++) {
                out.write(BLOCK);
            }
        }
    }

    private static void readLargeFile() throws IOException {
        try (InputStream in = Files.newInputStream(Path.of(System.getProperty("java.home"), "jmods/java.base.jmod"))) {
            System.out.println(in.transferTo(OutputStream.nullOutputStream()));
        }
    }

    private static void printLines() {
        for (int i = 0; i < 10_000; i++) {
            System.out.println("a line of ordinary length, as a program might log it");
        }
    }

    public static void main(String[] arguments) throws IOException {
        time("create 500 files", HostFiles::createSmallFiles);
        time("read and delete them", HostFiles::readAndDeleteSmallFiles);
        time("write 64 MiB", HostFiles::writeLargeFile);
        time("read java.base.jmod", HostFiles::readLargeFile);
        time("print 10,000 lines", HostFiles::printLines);
    }
}
