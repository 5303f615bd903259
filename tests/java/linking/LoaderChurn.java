// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// own-process
// expect: unloaded all: true
// expect: metaspace returned: true
// expect: pages returned: true
import com.sun.management.OperatingSystemMXBean;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Loaders, with their classes, constraints, symbols and failed definitions, come and go without a trace. */
public class LoaderChurn implements Opcodes {
    static final int ROUNDS = 2000, CLASSES_PER_ROUND = 4, PAGE_SIZE = 4096;
    static final byte[] LIBRARY = Draft.ofClass("p/L")
            .method(ACC_PUBLIC | ACC_STATIC, "m", "()Lp/T00000;", code -> code.visitInsn(ACONST_NULL)).bytes();
    static final byte[] USER = Draft.ofClass("U", "p/L").method(ACC_STATIC, "<clinit>", "()V", code -> {
        code.visitLdcInsn("T00000");
        code.visitMethodInsn(INVOKESTATIC, "p/L", "m", "()Lp/T00000;", false);
    }).bytes();
    static final byte[] HIDDEN = Draft.ofClass("T00000").bytes();
    static final byte[] REFUSED = Draft.ofClass("T00000", "java/lang/String").bytes();
    static int serial;

    static final class Loader extends ClassLoader {
        Loader(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(byte[] model) {
            byte[] bytes = renamed(model);
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** Each round has names of its own. */
    @SuppressWarnings("deprecation") // these two treat bytes as Latin-1
    static byte[] renamed(byte[] model) {
        byte[] bytes = new byte[model.length];
        new String(model, 0).replace("T00000", Integer.toString(100000 + serial)).getBytes(0, bytes.length, bytes, 0);
        return bytes;
    }

    static void round() throws Exception {
        serial++;
        Loader library = new Loader(null), user = new Loader(library);
        library.define(LIBRARY).arrayType();
        user.define(USER).getConstructor().newInstance();
        user.define(HIDDEN);
        MethodHandles.lookup().defineHiddenClass(renamed(HIDDEN), true);
        try {
            library.define(REFUSED);
            throw new AssertionError();
        } catch (IncompatibleClassChangeError expected) {
            // It must leave nothing behind.
        }
    }

    static void churn(int rounds) throws Exception {
        for (int i = 1; i <= rounds; i++) {
            round();
            if (i % 250 == 0)
                System.gc();
        }
    }

    static long metaspace() {
        return ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed();
    }

    static long takenOutsideHeap() {
        var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        return system.getTotalMemorySize() - system.getFreeMemorySize() - Runtime.getRuntime().totalMemory();
    }

    public static void main(String[] arguments) throws Exception {
        var classes = ManagementFactory.getClassLoadingMXBean();
        takenOutsideHeap();
        metaspace();
        churn(500);
        long unloaded = classes.getUnloadedClassCount(), metaspace = metaspace(), taken = takenOutsideHeap();
        churn(ROUNDS);
        // The allowances are for the translation of hot code, and for the allocator's caches.
        Show.value("unloaded all", classes.getUnloadedClassCount() - unloaded >= CLASSES_PER_ROUND * ROUNDS);
        Show.value("metaspace returned", metaspace() - metaspace < 64 * ROUNDS);
        Show.value("pages returned", takenOutsideHeap() - taken < PAGE_SIZE * ROUNDS);
    }
}
