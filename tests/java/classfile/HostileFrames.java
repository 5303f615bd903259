// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// only: hosted
// expect: java.lang.VerifyError: Method is too complex to verify

/** Each store sends the verifier through every handler's frame of many locals. HotSpot would finish, in the end. */
public class HostileFrames {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        StringBuilder code = new StringBuilder("limits 1 20000, ");
        code.append("try a h h, a:, ").append("iconst_0, istore 0, fconst_0, fstore 0, ".repeat(8000));
        code.append("return, h:, frame ").append("top ".repeat(20000)).append("| java/lang/Throwable, athrow");
        System.out.println(new Assembler(61, "java/lang/Object").method("run", "()V", code.toString()).outcome());
    }
}
