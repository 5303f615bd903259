import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** Times the syncs that take files from RAM to the boot medium. */
public class Save {
    static void sync(String name, FileOutputStream file, int count) throws IOException {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            file.write('.');
            file.getFD().sync();
        }
        System.out.println("result " + name + " " + (System.nanoTime() - start) / 1e6 / count + " ms");
    }

    public static void main(String[] arguments) throws IOException {
        try (FileOutputStream log = new FileOutputStream("log"); FileOutputStream large = new FileOutputStream("large")) {
            sync("first save, which finds the disk", log, 1);
            byte[] megabyte = new byte[1 << 20];
            new Random(1).nextBytes(megabyte);
            for (int i = 0; i < 100; i++) large.write(megabyte);
            sync("100 MB", log, 1);
            sync("one more byte", log, 20);
            for (int i = 0; i < 1000; i++) Files.writeString(Path.of("measurement " + i + ".csv"), "1,2,3\n".repeat(100));
            sync("1000 small files", log, 1);
        }
    }
}
