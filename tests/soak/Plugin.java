import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

/**
 * Unpacks and loads its own native library, as JNA and SQLite's driver do, so that each run leaves one to unload.
 * With -Dleak=BYTES it loses that much native memory, which shows that the soak can fail.
 */
public class Plugin {
    private static native void fill(ByteBuffer buffer, IntUnaryOperator source);

    private static native void lose(long size);

    public static void main(String[] arguments) throws IOException {
        loadLibrary();
        CRC32 sum = new CRC32();
        for (int size = 1; size <= 4 << 20; size *= 2) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(size);
            fill(buffer, index -> Integer.toString(index).hashCode());
            sum.update(buffer);
        }
        System.out.println(sum.getValue());
        lose(Long.getLong("leak", 0));
    }

    private static void loadLibrary() throws IOException {
        Path copy = Files.createTempFile("plugin", ".so");
        try (InputStream library = Plugin.class.getResourceAsStream("libPlugin.so")) {
            Files.copy(library, copy, StandardCopyOption.REPLACE_EXISTING);
            System.load(copy.toString());
        } finally {
            Files.delete(copy);
        }
    }
}
