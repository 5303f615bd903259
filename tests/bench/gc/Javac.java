// options: -Xms64m -Xmx64m -Dsources=$SOURCE/../../runner
// only: hosted
import java.io.File;
import java.util.Arrays;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A real application: the JDK's compiler compiles the test runner a few times. */
public class Javac extends Workload {
    private JavaCompiler.CompilationTask task;

    @Override
    long run() throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        File[] sources = new File(System.getProperty("sources")).listFiles((folder, name) -> name.endsWith(".java"));
        Arrays.sort(sources);
        for (int i = 0; i < 3; i++) {
            try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
                task = compiler.getTask(null, files, null, List.of("-d", "classes", "-encoding", "UTF-8", "-proc:none"),
                        null, files.getJavaFileObjects(sources));
                if (!task.call())
                    throw new AssertionError("the sources do not compile");
            }
        }
        return new File("classes").list().length;
    }

    public static void main(String[] arguments) throws Exception {
        new Javac().measure();
    }
}
