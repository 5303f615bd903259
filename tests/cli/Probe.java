import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Shows the command-line tests what a program sees. The first argument says what to do with the others. */
public class Probe {
    public static void main(String[] arguments) throws Exception {
        List<String> rest = Arrays.asList(arguments).subList(1, arguments.length);
        switch (arguments[0]) {
            case "echo" -> rest.forEach(word -> System.out.println(List.of(word)));
            case "exit" -> System.exit(Integer.parseInt(rest.get(0)));
            case "throw" -> throw new IllegalStateException("as asked");
            case "settings" -> printSettings();
            case "machine" -> printMachine();
            case "copy" -> System.in.transferTo(System.out);
            case "available" -> System.out.println(System.in.available());
            case "interleave" -> interleave();
            case "flood" -> flood();
            case "wait" -> waitForSignal();
            case "write" -> rest.forEach(Probe::tryToWrite);
            case "exists" -> rest.forEach(path -> System.out.println(new File(path).exists()));
            case "temporary" -> System.out.println(Files.readString(Files.writeString(Files.createTempFile(null, null), "kept")));
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void printSettings() {
        System.out.println(System.getProperty("colour"));
        System.out.println(System.getenv("SHAPE"));
        System.out.println(System.getProperty("user.dir"));
        System.out.println(Probe.class.desiredAssertionStatus());
    }

    private static void printMachine() {
        System.out.println(Runtime.getRuntime().availableProcessors());
        System.out.println(Math.round(Runtime.getRuntime().maxMemory() / (double) (1 << 30)));
    }

    private static void interleave() {
        for (int i = 1; i <= 500; i++) {
            (i % 2 == 1 ? System.out : System.err).println(i);
        }
    }

    private static void flood() {
        while (!System.out.checkError()) {
            System.out.println("more");
        }
        System.exit(7);
    }

    private static void waitForSignal() throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("waiting");
        Thread.sleep(Long.MAX_VALUE);
    }

    private static void tryToWrite(String path) {
        try (FileOutputStream out = new FileOutputStream(path)) {
            out.write('x');
            System.out.println("written");
        } catch (IOException e) {
            System.out.println(e.getMessage().substring(Path.of(path).toString().length()).strip());
        }
    }
}
