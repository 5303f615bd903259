// slow
// own-process
// rounds: 9
import java.io.File;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Compiles modules of the JDK from its own sources. Arguments name other modules. */
public class Javac {
    public static void main(String[] arguments) throws Exception {
        for (String module : arguments.length > 0 ? arguments : new String[] {"java.naming", "java.sql", "java.logging"}) {
            Path sources = Files.createTempDirectory("sources");
            Path classes = Files.createTempDirectory("classes");
            List<String> files = extract(module, sources);
            List<String> command = new ArrayList<>(List.of("-g", "-nowarn", "-XDignore.symbol.file", "-proc:none", "-encoding", "UTF-8", "-d",
                    classes.toString(), "--patch-module", module + "=" + sources));
            command.addAll(files);
            int status = ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, command.toArray(String[]::new));
            if (status != 0) {
                System.exit(status);
            }
            System.out.println(module + ": " + files.size() + " sources, " + digest(classes));
            delete(sources);
            delete(classes);
        }
    }

    private static List<String> extract(String module, Path folder) throws Exception {
        List<String> files = new ArrayList<>();
        try (ZipFile zip = new ZipFile(System.getProperty("java.home") + "/lib/src.zip")) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = entry.getName();
                if (name.startsWith(module + "/") && name.endsWith(".java") && !name.endsWith("/module-info.java")) {
                    Path file = folder.resolve(name.substring(module.length() + 1));
                    Files.createDirectories(file.getParent());
                    try (InputStream stream = zip.getInputStream(entry)) {
                        Files.copy(stream, file);
                    }
                    files.add(file.toString());
                }
            }
        }
        return files;
    }

    private static String digest(Path folder) throws Exception {
        Digest digest = new Digest();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                digest.add(folder.relativize(file).toString()).add(Files.readAllBytes(file));
            }
        }
        return digest.finish();
    }

    private static void delete(Path folder) throws Exception {
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Collections.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
