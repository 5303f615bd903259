// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// own-process
// expect: loaded from the bottom: java.lang.StackOverflowError
// expect: deep chain: C0 true
// expect: wide: Wide 3000
// expect: own argument: java.lang.StackOverflowError
// expect: at the brink: C
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Classes that strain the linker's recursion and tables give a result or an error, never a crash. */
public class Extremes implements Opcodes {
    static final int DEPTH = 3000, WIDTH = 3000;

    static Object callM(Class<?> type) throws ReflectiveOperationException {
        return type.getMethod("m").invoke(type.getConstructor().newInstance());
    }

    static void deep() throws Exception {
        DraftLoader loader = new DraftLoader("deep", Draft.ofClass("C0").method(ACC_PUBLIC, "m"));
        for (int i = 1; i <= DEPTH; i++)
            loader.add(Draft.ofClass("C" + i, "C" + (i - 1)));
        Thread small = new Thread(null, () -> Show.failure("loaded from the bottom", () -> loader.loadClass("C" + DEPTH)), "small", 200_000);
        small.start();
        small.join();
        for (int i = 0; i <= DEPTH; i++)
            Class.forName("C" + i, true, loader);
        Class<?> bottom = loader.loadClass("C" + DEPTH);
        Show.value("deep chain", loader.loadClass("C0").getMethod("m").invoke(bottom.getConstructor().newInstance()) + " "
                + loader.loadClass("C" + DEPTH / 2).isAssignableFrom(bottom));
    }

    static void wide() throws Exception {
        Draft face = Draft.ofInterface("I"), wide = Draft.ofClass("Wide", Draft.OBJECT, "I").method(ACC_PUBLIC, "m");
        for (int i = 0; i < WIDTH; i++)
            face.method(ACC_PUBLIC | ACC_ABSTRACT, "m" + i);
        Class<?> type = new DraftLoader("wide", face, wide).loadClass("Wide");
        Show.value("wide", callM(type) + " " + type.getInterfaces()[0].getDeclaredMethods().length);
    }

    /** The last two bytes of the file are the index of the last bootstrap argument. */
    static void ownArgument() {
        Handle bootstrap = new Handle(H_INVOKESTATIC, "java/lang/invoke/ConstantBootstraps", "nullConstant",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;", false);
        ConstantDynamic constant = new ConstantDynamic("c", "Ljava/lang/Object;", bootstrap, 0);
        Draft draft = Draft.ofClass("A").run(code -> code.visitLdcInsn(constant));
        int index = draft.writer.newConst(constant);
        byte[] bytes = draft.bytes();
        bytes[bytes.length - 2] = (byte) (index >> 8);
        bytes[bytes.length - 1] = (byte) index;
        Show.failure("own argument", () -> {
            try {
                new DraftLoader("circle").define(bytes).getMethod("run").invoke(null);
            } catch (ReflectiveOperationException wrapper) {
                throw wrapper.getCause();
            }
        });
    }

    /** Tries again with one more frame of room each time. */
    static Class<?> atTheBrink(DraftLoader loader) throws ClassNotFoundException {
        try {
            return atTheBrink(loader);
        } catch (StackOverflowError error) {
            return Class.forName("C", true, loader);
        }
    }

    public static void main(String[] arguments) throws Exception {
        deep();
        wide();
        ownArgument();
        Draft base = Draft.ofClass("B"), derived = Draft.ofClass("C", "B").method(ACC_PUBLIC, "m");
        // ASM adds constants when it first writes a class, and a stack overflow there would leave half of one.
        base.bytes();
        derived.bytes();
        DraftLoader loader = new DraftLoader("brink", base, derived);
        Show.value("at the brink", callM(atTheBrink(loader)));
    }
}
