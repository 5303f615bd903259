// options: -Xverify:all --add-modules ALL-SYSTEM
// machine: --memory 2G
// slow
// own-process
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Loads and verifies every class of the JDK, and of the jars that tests/applications uses. Arguments name other jars. */
public class VerifyEverything {
    private static final String JARS = "{h2,lucene-*,xalan2,xercesImpl,serializer,js,sunflow,janino,groovy-all,guava,guava-testlib,junit4}.jar";

    public static void main(String[] arguments) throws IOException {
        if (arguments.length > 0) {
            verifyJars(Stream.of(arguments).map(Path::of).toList());
            return;
        }
        Path modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        for (String name : new TreeSet<>(ModuleLayer.boot().modules().stream().map(Module::getName).toList())) {
            verify(name, modules.resolve(name), ModuleLayer.boot().findLoader(name));
        }
        verifyJars(list("/usr/share/java", JARS));
        verifyJars(list("/usr/share/kotlin/kotlinc/lib", "{kotlin-compiler,kotlin-stdlib,kotlin-reflect,trove4j}.jar"));
    }

    private static List<Path> list(String folder, String pattern) throws IOException {
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> matches = Files.newDirectoryStream(Path.of(folder), pattern)) {
            matches.forEach(files::add);
        }
        files.sort(null);
        return files;
    }

    private static void verifyJars(List<Path> jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
        }
        try (URLClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new))) {
            for (Path jar : jars) {
                try (FileSystem contents = FileSystems.newFileSystem(jar)) {
                    verify(jar.getFileName().toString(), contents.getPath("/"), loader);
                }
            }
        }
    }

    private static void verify(String title, Path root, ClassLoader loader) throws IOException {
        Map<String, Integer> outcomes = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString())
                    .filter(file -> file.endsWith(".class") && !file.contains("-")) // neither module-info nor META-INF
                    .map(file -> file.substring(0, file.lastIndexOf('.')).replace('/', '.')).sorted()
                    .forEach(name -> outcomes.merge(link(name, loader), 1, Integer::sum));
        }
        System.out.println(title + " " + outcomes);
    }

    /** Asking for a class's members links it, without running its initializer. */
    private static String link(String name, ClassLoader loader) {
        try {
            Class.forName(name, false, loader).getDeclaredConstructors();
            return "verified";
        } catch (NoClassDefFoundError | ClassNotFoundException e) {
            return "need a missing class";
        } catch (LinkageError | SecurityException e) {
            return name + ": " + e.getClass().getName();
        }
    }
}
