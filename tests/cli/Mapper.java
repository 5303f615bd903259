import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Maps a file, creates `mapped`, waits for the end of its input, and then reads the mapping. */
public class Mapper {
    public static void main(String[] arguments) throws IOException {
        try (FileChannel channel = FileChannel.open(Path.of(arguments[0]))) {
            ByteBuffer buffer = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            Files.createFile(Path.of("mapped"));
            System.in.readAllBytes();
            System.out.println(buffer.get(0));
        } catch (InternalError error) {
            System.out.println(error.getClass().getName());
        }
    }
}
