import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Defining, finding and unloading classes. */
public class Loading {
    public static class Base {
        @Override
        public int hashCode() {
            return 1;
        }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(String name) throws IOException {
            byte[] bytes = subclass(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** A public subclass of Base with a constructor, and a hashCode that returns 2. */
    private static byte[] subclass(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        shorts(out, 0xcafe, 0xbabe, 0, 61, 12);
        for (String text : List.of(name, "Loading$Base", "<init>", "()V", "Code", "hashCode", "()I")) {
            out.write(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2, 12, 0, 3, 0, 4, 10, 0, 9, 0, 10});
        shorts(out, 0x21, 8, 9, 0, 0, 2);
        method(out, 3, 4, new byte[] {0x2a, (byte) 0xb7, 0, 11, (byte) 0xb1});
        method(out, 6, 7, new byte[] {5, (byte) 0xac});
        shorts(out, 0);
        return bytes.toByteArray();
    }

    private static void method(DataOutputStream out, int name, int descriptor, byte[] code) throws IOException {
        shorts(out, 1, name, descriptor, 1, 5, 0, 12 + code.length, 1, 1, 0, code.length);
        out.write(code);
        shorts(out, 0, 0);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values)
            out.writeShort(value);
    }

    private static int use(Class<?> type) throws ReflectiveOperationException {
        return type.getConstructor().newInstance().hashCode();
    }

    private static long oneLoader(int count) throws Exception {
        Loader loader = new Loader();
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += use(loader.define("C" + i));
        return sum;
    }

    private static long manyLoaders(int count, boolean keeps) throws Exception {
        List<Class<?>> kept = new ArrayList<>();
        long sum = 0;
        for (int i = 0; i < count; i++) {
            Class<?> type = new Loader().define("C");
            sum += use(type);
            if (keeps)
                kept.add(type);
        }
        System.gc();
        return sum + kept.size();
    }

    private static long hidden(int count) throws Exception {
        byte[] bytes = subclass("Hidden");
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += use(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
        return sum;
    }

    private static long jar(int count) throws Exception {
        Path path = Path.of(count + ".jar");
        try (ZipOutputStream jar = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
            for (int i = 0; i < count; i++) {
                jar.putNextEntry(new ZipEntry("J" + i + ".class"));
                jar.write(subclass("J" + i));
            }
        }
        long sum = 0;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {path.toUri().toURL()})) {
            for (int i = 0; i < count; i++)
                sum += use(loader.loadClass("J" + i));
        }
        return sum;
    }

    private static long lookUp(int count, String prefix, String... names) {
        long found = 0;
        for (int i = 0; i < count; i++) {
            try {
                found += Class.forName(prefix + names[i % names.length]).getModifiers();
            } catch (ClassNotFoundException missing) {
                found--;
            }
        }
        return found;
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("classes in one loader", 1000, Loading::oneLoader);
        Feature.time("loaders kept", 1000, count -> manyLoaders(count, true));
        Feature.time("loaders dropped", 1000, count -> manyLoaders(count, false));
        Feature.time("hidden classes", 1000, Loading::hidden);
        Feature.time("write and load a jar", 500, Loading::jar);
        Feature.time("forName", 20_000, count -> lookUp(count, "java.util.", "List", "TreeMap", "Random"));
        Feature.time("forName, missing", 500, count -> lookUp(count, "java.util.", "Nothing", "Nobody"));
    }
}
