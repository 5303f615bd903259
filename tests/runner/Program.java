import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A Java source file with a main method, and the directives in its comments, such as {@code // options: -ea}. */
final class Program {
    private static final Pattern MAIN = Pattern.compile("^ {0,4}public static void main\\(", Pattern.MULTILINE);

    final Path source;
    final String mainClass;
    final Path classes;
    private final String text;

    private Program(Path source, String text) {
        this.source = source;
        this.text = text;
        String simpleName = source.getFileName().toString().replace(".java", "");
        mainClass =
                String.join("", Project.findAll("^package ([\\w.]+);", text).stream().map(name -> name + ".").toList())
                + simpleName;
        classes = Project.BUILD.resolve("classes").resolve(Project.ROOT.relativize(source.resolveSibling(simpleName)));
    }

    static Program at(String name) {
        Path file = Project.ROOT.resolve(name);
        return new Program(file, Project.read(file));
    }

    static List<Program> findIn(String... folders) {
        return List.of(folders).stream()
                .flatMap(folder -> Project.files(Project.ROOT.resolve(folder).normalize(), ".java").stream())
                .map(file -> new Program(file, Project.read(file)))
                .filter(program -> MAIN.matcher(program.text).find())
                .toList();
    }

    String name() {
        return Project.ROOT.relativize(source).toString();
    }

    boolean has(String directive) {
        return !Project.findAll("^// (" + directive + ")(:.*)?$", text).isEmpty();
    }

    List<String> values(String directive) {
        return Project.findAll("^// " + directive + ": ?(.*)$", text);
    }

    /** The words of all of a directive's lines. {@code $SOURCE} stands for the folder of the source file. */
    List<String> words(String directive) {
        return expand(String.join(" ", values(directive)));
    }

    List<String> expand(String value) {
        return Project.words(value)
                .stream()
                .map(word -> word.replace("$SOURCE", source.getParent().toString()))
                .toList();
    }

    String lines(String directive) {
        return String.join("", values(directive).stream().map(line -> line + "\n").toList());
    }

    Path sibling(String extension) {
        return source.resolveSibling(source.getFileName().toString().replace(".java", extension));
    }

    String classPath(Path first) {
        return String.join(":", Project.command(first, words("class-path")));
    }

    /** Into a folder of its own, so that programs can reuse class names. Throws if there are errors or warnings. */
    void compile() throws IOException {
        Path stamp = classes.resolveSibling(classes.getFileName() + ".compiled");
        if (isUpToDate(stamp)) {
            return;
        }
        Files.deleteIfExists(stamp);
        Project.delete(classes);
        Files.createDirectories(classes);
        compileJava();
        if (Files.exists(sibling(".c"))) {
            compileNativeLibrary();
        }
        Files.createFile(stamp);
    }

    /** Its helpers are in its own folder or in tests/java/support. */
    private List<Path> sourceFolders() {
        return List.of(source.getParent(), Project.ROOT.resolve("tests/java/support"));
    }

    private boolean isUpToDate(Path stamp) {
        List<Path> inputs = new ArrayList<>(List.of(source, sibling(".c"), Project.JDK.resolve("lib/modules")));
        for (Path compiled : Project.files(classes, ".class")) {
            String helper = classes.relativize(compiled).toString().replace(".class", ".java");
            sourceFolders().forEach(folder -> inputs.add(folder.resolve(helper)));
        }
        return inputs.stream().allMatch(input -> input.toFile().lastModified() < stamp.toFile().lastModified());
    }

    private void compileJava() throws IOException {
        List<String> command = Project.command("-g", "-encoding", "UTF-8", "-Xlint:all,-path", "-Werror", "-proc:none",
                "-d", classes, "-cp", classPath(classes), "-sourcepath",
                String.join(":", Project.command(sourceFolders())), words("javac"), source);
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, messages, messages, command.toArray(String[]::new)) != 0) {
            throw new IOException(messages.toString(StandardCharsets.ISO_8859_1));
        }
    }

    private void compileNativeLibrary() throws IOException {
        Path include = Project.JDK.resolve("include");
        Path library = classes.resolve("lib" + classes.getFileName() + ".so");
        List<String> command = Project.command("gcc", "-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror",
                "-isystem", include, "-isystem", include.resolve("linux"), sibling(".c"), "-lm", "-o", library);
        Command.Result result = Command.run(command, "", Duration.ofMinutes(2));
        if (result.status() != 0) {
            throw new IOException(result.error());
        }
    }
}
