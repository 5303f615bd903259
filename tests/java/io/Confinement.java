import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

// expect: hidden: [] [] [full, null, random, stderr, stdin, stdout, urandom, zero]
// expect: process: error=200, No operating system is here to start a process
// expect: encoding: UTF-8 true
/** Where Ibrik differs from HotSpot on purpose. */
public class Confinement {
    public static void main(String[] arguments) throws Exception {
        Show.value("hidden", list("/proc") + " " + list("/sys") + " " + list("/dev"));
        try {
            new ProcessBuilder("true").start();
        } catch (IOException refusal) {
            Show.value("process", refusal.getCause().getMessage());
        }
        Path snowman = Files.createFile(Path.of("\u2603"));
        Show.value("encoding", Charset.defaultCharset() + " " + list(".").contains("\u2603"));
        Files.delete(snowman);
    }

    private static String list(String directory) {
        return Show.sorted(new File(directory).list());
    }
}
