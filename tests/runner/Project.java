import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The checkout, which is the runners' working directory, and the JDK that they run on. */
final class Project {
    static final Path ROOT = Path.of("").toAbsolutePath();
    static final Path BUILD = ROOT.resolve("build/tests");
    static final Path JDK = Path.of(System.getProperty("java.home"));
    static final String JAVA = JDK.resolve("bin/java").toString();
    static final String IBRIK = ROOT.resolve("build/ibrik").toString();
    static final int JOBS = Integer.parseInt(setting("JOBS", "" + Runtime.getRuntime().availableProcessors()));

    private Project() {}

    /** A variable given to make, which passes it on in the environment. */
    static String setting(String name, String fallback) {
        String value = System.getenv(name);
        return value == null || value.isBlank() ? fallback : value;
    }

    static List<String> listSetting(String name, String fallback) {
        return words(setting(name, fallback).replace(',', ' '));
    }

    static List<String> words(String text) {
        return text.isBlank() ? List.of() : List.of(text.strip().split("\\s+"));
    }

    /** Joins words and lists of words into one command line. */
    static List<String> command(Object... parts) {
        List<String> words = new ArrayList<>();
        for (Object part : parts) {
            if (part instanceof Collection<?> several) {
                several.forEach(word -> words.add(word.toString()));
            } else {
                words.add(part.toString());
            }
        }
        return words;
    }

    static void make(Collection<String> targets) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command("make", "-j" + JOBS, "--silent", targets)).inheritIO();
        builder.environment().remove("MAKEFLAGS");
        if (!targets.isEmpty() && builder.start().waitFor() != 0) {
            System.exit(1);
        }
    }

    static List<Path> files(Path folder, String suffix) {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> Files.isRegularFile(path) && path.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first group of each match, where ^ and $ stand for the ends of lines. */
    static List<String> findAll(String pattern, String text) {
        return Pattern.compile(pattern, Pattern.MULTILINE)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> paths = Files.walk(folder)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }
}
