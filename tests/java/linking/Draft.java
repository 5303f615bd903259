import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A class file under construction, for what javac refuses to compile. Its code may not branch. */
final class Draft implements Opcodes {
    static final String OBJECT = "java/lang/Object";
    /** The descriptor of nearly every method here. */
    static final String GIVES_OBJECT = "()Ljava/lang/Object;";

    final String name;
    final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    Draft(int access, String name, String superclass, String... interfaces) {
        this.name = name;
        writer.visit(V17, access, name, null, superclass, interfaces);
        if ((access & ACC_INTERFACE) == 0)
            method(ACC_PUBLIC, "<init>", "()V", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, superclass, "<init>", "()V", false);
            });
    }

    static Draft ofClass(String name, String superclass, String... interfaces) {
        return new Draft(ACC_PUBLIC, name, superclass, interfaces);
    }

    static Draft ofClass(String name) {
        return ofClass(name, OBJECT);
    }

    static Draft ofInterface(String name, String... interfaces) {
        return new Draft(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, OBJECT, interfaces);
    }

    static void instantiate(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    Draft field(int access, String field, String descriptor) {
        writer.visitField(access, field, descriptor, null, null);
        return this;
    }

    /** The body leaves the result, which must be a reference or nothing, on the stack. */
    Draft method(int access, String method, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, method, descriptor, null, null);
        if ((access & ACC_ABSTRACT) == 0) {
            body.accept(code);
            code.visitInsn(descriptor.endsWith("V") ? RETURN : ARETURN);
            code.visitMaxs(0, 0);
        }
        return this;
    }

    /** A method that returns the name of its class. */
    Draft method(int access, String method) {
        return method(access, method, GIVES_OBJECT, code -> code.visitLdcInsn(name));
    }

    /** The method that DraftLoader.run calls. */
    Draft run(Consumer<MethodVisitor> body) {
        return method(ACC_PUBLIC | ACC_STATIC, "run", GIVES_OBJECT, body);
    }

    Draft with(Consumer<ClassWriter> attributes) {
        attributes.accept(writer);
        return this;
    }

    @SuppressWarnings("deprecation") // the JDK's copy of ASM is older than sealed classes
    Draft permit(String subclass) {
        writer.visitPermittedSubclassExperimental(subclass);
        return this;
    }

    byte[] bytes() {
        return writer.toByteArray();
    }
}
