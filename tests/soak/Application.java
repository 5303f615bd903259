import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A program that runs again and again in this JVM, beside others, and must print the same each time. */
final class Application {
    /** Threads inherit it, so that what an application's own threads print is its output too. */
    private static final InheritableThreadLocal<OutputStream> OUTPUT = new InheritableThreadLocal<>();
    private static final Set<ClassLoader> DISCARDED = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private final String mainClass;
    private final String expected;
    private final List<URL> classPath = new ArrayList<>();
    private final URLClassLoader keptLoader; // null if each run has a loader of its own

    /** SoakRunner writes the description. */
    Application(Path description) throws IOException {
        Properties properties = new Properties();
        try (InputStream stream = Files.newInputStream(description)) {
            properties.load(stream);
        }
        mainClass = properties.getProperty("main-class");
        expected = properties.getProperty("output");
        for (String entry : properties.getProperty("class-path").split(":")) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        keptLoader = Boolean.parseBoolean(properties.getProperty("keeps-loader")) ? newLoader() : null;
    }

    static void divideStandardOutput() {
        OUTPUT.set(System.out);
        System.setOut(new PrintStream(new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                OUTPUT.get().write(value);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                OUTPUT.get().write(bytes, start, length);
            }
        }, true, StandardCharsets.UTF_8));
    }

    /** The throw-away loaders that have not been collected. The JDK keeps a few, such as a first user's. */
    static long lingeringLoaders() {
        return DISCARDED.size();
    }

    /** On a new thread, whose thread-local variables end with it. */
    void runAndCheck() throws InterruptedException, ExecutionException {
        FutureTask<String> run = new FutureTask<>(this::run);
        new Thread(run, mainClass).start();
        String output = run.get();
        if (!output.equals(expected)) {
            String[] got = output.split("\n", -1);
            String[] wanted = expected.split("\n", -1);
            int line = Arrays.mismatch(got, wanted);
            throw new AssertionError(mainClass + ", line " + (line + 1) + ": " + Arrays.stream(got).skip(line).limit(3).toList()
                    + " in place of " + Arrays.stream(wanted).skip(line).limit(3).toList());
        }
    }

    private String run() throws IOException, ReflectiveOperationException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        OUTPUT.set(output);
        if (keptLoader != null) {
            callMain(keptLoader);
        } else {
            try (URLClassLoader loader = newLoader()) {
                DISCARDED.add(loader);
                callMain(loader);
            }
        }
        return output.toString(StandardCharsets.ISO_8859_1);
    }

    private URLClassLoader newLoader() {
        return new URLClassLoader(classPath.toArray(URL[]::new));
    }

    private void callMain(ClassLoader loader) throws ReflectiveOperationException {
        Thread.currentThread().setContextClassLoader(loader);
        Method main = loader.loadClass(mainClass).getMethod("main", String[].class);
        main.invoke(null, (Object) new String[0]);
    }
}
