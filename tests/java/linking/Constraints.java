// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Two loaders that each have their own class T may not pass it to each other (JVMS 5.3.4). */
public class Constraints implements Opcodes {
    static final String GIVES_T = "()[LT;";

    final DraftLoader library = new DraftLoader("library", Draft.ofClass("T"),
            declare(Draft.ofClass("L").field(ACC_PUBLIC | ACC_STATIC, "f", "LT;"), ACC_PUBLIC)
                    .method(ACC_PUBLIC | ACC_STATIC, "s", GIVES_T, code -> code.visitInsn(ACONST_NULL)),
            declare(Draft.ofInterface("I"), ACC_PUBLIC | ACC_ABSTRACT));
    final DraftLoader user = userOf("user", library);

    static Draft declare(Draft draft, int access) {
        return draft.method(access, "m", GIVES_T, code -> code.visitInsn(ACONST_NULL));
    }

    static DraftLoader userOf(String name, ClassLoader library) {
        return new DraftLoader(name, Draft.ofClass("T"),
                Draft.ofClass("Caller").run(code -> code.visitMethodInsn(INVOKESTATIC, "L", "s", GIVES_T, false)),
                Draft.ofClass("Reader").run(code -> code.visitFieldInsn(GETSTATIC, "L", "f", "LT;")),
                declare(Draft.ofClass("Overrider", "L"), ACC_PUBLIC),
                declare(Draft.ofClass("Implementer", Draft.OBJECT, "I"), ACC_PUBLIC)).borrow(library, "L", "I");
    }

    Object use(String name) throws Throwable {
        if (name.equals("Caller") || name.equals("Reader"))
            return MethodHandles.publicLookup()
                    .findStatic(user.loadClass(name), "run", MethodType.methodType(Object.class)).invoke();
        return Class.forName(name, true, user);
    }

    static void loadedFirst(String name) throws Exception {
        Constraints test = new Constraints();
        test.library.loadClass("T");
        test.user.loadClass("T");
        DraftLoader.show(name + " after loading", () -> test.use(name));
    }

    static void linkedFirst(String name) throws Throwable {
        Constraints test = new Constraints();
        test.use(name);
        test.library.loadClass("T");
        DraftLoader.show(name + " before loading", () -> test.user.loadClass("T"));
    }

    static void agreeing(String name) throws Exception {
        Constraints test = new Constraints();
        Class.forName("T", false, test.user.borrow(test.library, "T"));
        DraftLoader.show(name + " agreeing", () -> test.use(name));
    }

    static void transitive() throws Throwable {
        Constraints test = new Constraints();
        DraftLoader third = userOf("third", test.library);
        test.use("Caller");
        third.run("Reader");
        test.user.loadClass("T");
        DraftLoader.show("transitive", () -> third.loadClass("T"));
    }

    /** The constraint outlives a loader that only saw the class, but not the one that defined it. */
    static void unloading() throws Throwable {
        Constraints test = new Constraints();
        DraftLoader[] owner = {new DraftLoader("owner", Draft.ofClass("T"))};
        test.use("Caller");
        for (int i = 0; i < 20; i++)
            userOf("passing", test.library).run("Reader");
        passOn(test.library, owner[0]);
        System.gc();
        Show.failure("while the owner lives", () -> test.user.loadClass("T"));
        WeakReference<DraftLoader> dropped = new WeakReference<>(owner[0]);
        owner[0] = null;
        while (!dropped.refersTo(null))
            System.gc();
        System.gc();
        Show.failure("once it is gone", () -> test.user.loadClass("T"));
        Show.failure("and then", () -> test.library.loadClass("T"));
    }

    static void passOn(ClassLoader library, ClassLoader owner) throws Throwable {
        DraftLoader borrower = userOf("borrower", library).borrow(owner, "T");
        borrower.run("Reader");
        Class.forName("T", false, borrower);
    }

    public static void main(String[] arguments) throws Throwable {
        for (String name : new String[] {"Caller", "Reader", "Overrider", "Implementer"}) {
            loadedFirst(name);
            linkedFirst(name);
            agreeing(name);
        }
        transitive();
        unloading();
    }
}
