import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** zlib, through the JDK's libzip. */
public class Archives {
    public static void main(String[] arguments) throws Exception {
        byte[] text = "a line that compresses well\n".repeat(5000).getBytes();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream output = new GZIPOutputStream(packed)) {
            output.write(text);
        }
        byte[] bytes = packed.toByteArray();
        Show.value("packed", bytes.length + " " + Arrays.hashCode(bytes));
        Show.value("unpacked", Arrays.equals(text, new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes()));
        bytes[10] = -1;
        Show.result("damaged", () -> new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes());

        Places.inEach(directory -> {
            Path archive = directory.resolve("archive.zip");
            try (ZipOutputStream output = new ZipOutputStream(Files.newOutputStream(archive))) {
                output.putNextEntry(new ZipEntry("text"));
                output.write(text);
            }
            try (ZipFile zip = new ZipFile(archive.toFile());
                    InputStream input = zip.getInputStream(zip.getEntry("text"))) {
                Show.value("entry", zip.getEntry("text").getCrc() + " " + Arrays.equals(text, input.readAllBytes()));
            }
        });
    }
}
