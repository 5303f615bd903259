import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes and deletes files, and prints what the host would make different in each run. */
public class Scribe {
    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < 3; i++) {
            Path folder = Files.createDirectory(Path.of("folder")), file = Files.writeString(folder.resolve("file"), "x");
            System.out.println(Files.readAttributes(folder, "unix:ino,lastModifiedTime"));
            System.out.println(Files.readAttributes(file, "unix:ino,lastModifiedTime,lastAccessTime,ctime"));
            Files.delete(file);
            Files.delete(folder);
        }
        System.out.println(System.nanoTime());
    }
}
