// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Each way in which deriving a class or resolving a reference can fail, with its message. */
public class LinkageErrors implements Opcodes {
    static final String OBJECT = Draft.OBJECT;

    static void load(String label, Draft... drafts) {
        DraftLoader.show(label, () -> Class.forName(drafts[0].name.replace('/', '.'), true, new DraftLoader("one", drafts)));
    }

    static void supertypes() {
        load("missing superclass", Draft.ofClass("A", "Absent"));
        load("own superclass", Draft.ofClass("A", "A"));
        load("circle", Draft.ofClass("A", "B"), Draft.ofClass("B", "C"), Draft.ofClass("C", "A"));
        load("circle of interfaces", Draft.ofClass("A", OBJECT, "I"), Draft.ofInterface("I", "J"), Draft.ofInterface("J", "I"));
        load("extends interface", Draft.ofClass("A", "java/lang/Runnable"));
        load("implements class", Draft.ofClass("A", OBJECT, "java/lang/Thread"));
        load("extends final", Draft.ofClass("A", "java/lang/String"));
        load("overrides final", Draft.ofClass("A", "B").method(ACC_PUBLIC, "m"), Draft.ofClass("B").method(ACC_PUBLIC | ACC_FINAL, "m"));
        load("final of another package", Draft.ofClass("A", "p/B").method(ACC_PUBLIC, "m"), Draft.ofClass("p/B").method(ACC_FINAL, "m"));
        load("inaccessible superclass", Draft.ofClass("A", "p/B"), new Draft(ACC_ABSTRACT, "p/B", OBJECT));
        load("inaccessible interface", Draft.ofClass("A", OBJECT, "p/I"), new Draft(ACC_ABSTRACT | ACC_INTERFACE, "p/I", OBJECT));
        load("unexported superclass", Draft.ofClass("A", "jdk/internal/misc/VM"));
        load("magic superclass", Draft.ofClass("A", "jdk/internal/reflect/MethodAccessorImpl"));
        load("permitted", Draft.ofClass("A", "B"), Draft.ofClass("B").permit("A"));
        load("not permitted", Draft.ofClass("A", "B"), Draft.ofClass("B").permit("C"));
        load("sealed interface", Draft.ofClass("A", OBJECT, "I"), Draft.ofInterface("I").permit("C"));
        load("prohibited package", Draft.ofClass("java/evil/A"));
        DraftLoader loader = new DraftLoader("one");
        loader.define(Draft.ofClass("A"));
        DraftLoader.show("duplicate", () -> loader.define(Draft.ofClass("A")));
    }

    static DraftLoader library() {
        Draft library = Draft.ofClass("p/L");
        String[] names = {"open", "guarded", "local", "secret"};
        int[] flags = {ACC_PUBLIC, ACC_PROTECTED, 0, ACC_PRIVATE};
        for (int i = 0; i < names.length; i++)
            library.method(flags[i] | ACC_STATIC, names[i]).field(flags[i] | ACC_STATIC, names[i], "Ljava/lang/Object;");
        library.method(ACC_PUBLIC, "instance").field(ACC_PUBLIC, "instance", "Ljava/lang/Object;")
                .field(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "constant", "Ljava/lang/Object;");
        return new DraftLoader("one", library, new Draft(0, "p/Local", OBJECT),
                Draft.ofInterface("I").method(ACC_PUBLIC | ACC_ABSTRACT, "m").method(ACC_PUBLIC | ACC_STATIC, "open"),
                Draft.ofInterface("J").method(ACC_PUBLIC, "m"), Draft.ofInterface("K").method(ACC_PUBLIC, "m"),
                Draft.ofClass("Lazy", OBJECT, "I"), Draft.ofClass("Torn", OBJECT, "J", "K"),
                Draft.ofClass("Shy", OBJECT, "I").method(ACC_PROTECTED, "m"), Draft.ofClass("Child", "java/lang/Thread"));
    }

    static void run(String label, Consumer<MethodVisitor> body) {
        DraftLoader loader = library().add(Draft.ofClass("A").field(ACC_STATIC | ACC_FINAL, "own", "Ljava/lang/Object;").run(body));
        DraftLoader.show(label, () -> loader.run("A"));
        Show.failure(label + " again", () -> loader.run("A"));
    }

    static void call(String receiver, int opcode, String owner, String name, boolean isInterface) {
        run(receiver + " " + opcode + " " + owner + "." + name, code -> {
            Draft.instantiate(code, receiver);
            code.visitMethodInsn(opcode, owner, name, Draft.GIVES_OBJECT, isInterface);
        });
    }

    static void access(int opcode, String owner, String name) {
        run(opcode + " " + owner + "." + name, code -> {
            code.visitInsn(ACONST_NULL);
            code.visitInsn(ACONST_NULL);
            code.visitFieldInsn(opcode, owner, name, "Ljava/lang/Object;");
        });
    }

    static void references() {
        for (String name : new String[] {"Absent", "[[LAbsent;", "p/Local", "[Lp/Local;", "jdk/internal/misc/VM"})
            run(name, code -> code.visitLdcInsn(Type.getObjectType(name)));
        for (String name : new String[] {"open", "guarded", "local", "secret", "instance", "absent"}) {
            call("p/L", INVOKESTATIC, "p/L", name, false);
            access(GETSTATIC, "p/L", name);
        }
        access(GETFIELD, "p/L", "open");
        access(PUTSTATIC, "p/L", "constant");
        access(PUTSTATIC, "A", "own");
        call("p/L", INVOKEVIRTUAL, "p/L", "open", false);
        call("p/L", INVOKESTATIC, "p/L", "open", true);
        call("p/L", INVOKESTATIC, "I", "open", false);
        call("p/L", INVOKEINTERFACE, "p/L", "instance", true);
        call("p/L", INVOKEINTERFACE, "I", "m", true);
        call("Lazy", INVOKEVIRTUAL, "I", "m", false);
        call("Lazy", INVOKEINTERFACE, "I", "open", true);
        call("Lazy", INVOKEINTERFACE, "I", "clone", true);
        call("Lazy", INVOKESTATIC, "Lazy", "open", false);
        call("Lazy", INVOKEINTERFACE, "I", "m", true);
        call("Lazy", INVOKEVIRTUAL, "Lazy", "m", false);
        call("Torn", INVOKEVIRTUAL, "Torn", "m", false);
        call("Shy", INVOKEINTERFACE, "I", "m", true);
        run("inherited constructor", code -> {
            code.visitTypeInsn(NEW, "Child");
            code.visitInsn(DUP);
            code.visitLdcInsn("name");
            code.visitMethodInsn(INVOKESPECIAL, "Child", "<init>", "(Ljava/lang/String;)V", false);
        });
    }

    static void strangerAsReceiver() {
        DraftLoader loader = new DraftLoader("one", Draft.ofInterface("I").method(ACC_PRIVATE, "m").run(code -> {
            code.visitLdcInsn("stranger");
            code.visitMethodInsn(INVOKESPECIAL, "I", "m", Draft.GIVES_OBJECT, true);
        }));
        DraftLoader.show("stranger", () -> loader.run("I"));
    }

    static void failureIsRemembered() {
        DraftLoader loader = new DraftLoader("one", Draft.ofClass("A").run(code -> code.visitLdcInsn(Type.getObjectType("Late"))));
        DraftLoader.show("before", () -> loader.run("A"));
        loader.add(Draft.ofClass("Late"));
        DraftLoader.show("by name", () -> Class.forName("Late", false, loader));
        DraftLoader.show("after", () -> loader.run("A"));
    }

    static void nest(String label, String claimedHost, String member) {
        DraftLoader loader = new DraftLoader("one",
                Draft.ofClass("Host").with(writer -> writer.visitNestMember(member)).method(ACC_PRIVATE | ACC_STATIC, "m"),
                Draft.ofClass("A").with(writer -> writer.visitNestHost(claimedHost))
                        .run(code -> code.visitMethodInsn(INVOKESTATIC, "Host", "m", Draft.GIVES_OBJECT, false)));
        DraftLoader.show(label, () -> loader.run("A"));
        Show.result(label + " host", () -> loader.loadClass("A").getNestHost());
    }

    public static void main(String[] arguments) {
        supertypes();
        references();
        strangerAsReceiver();
        failureIsRemembered();
        nest("nestmate", "Host", "A");
        nest("disowned", "Host", "B");
        nest("missing host", "Absent", "A");
    }
}
