// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// expect: in the superclass: null
// expect: at the top: top
import jdk.internal.org.objectweb.asm.Opcodes;

/** Finding fields through interfaces that have 2 to the 40th paths, each of which HotSpot would walk. */
public class Lattice implements Opcodes {
    private static final String STRING = "Ljava/lang/String;";

    private static Draft reader(String name, String field) {
        return Draft.ofClass(name).run(code -> code.visitFieldInsn(GETSTATIC, "C", field, STRING));
    }

    public static void main(String[] arguments) {
        DraftLoader loader = new DraftLoader("lattice", reader("Near", "near"), reader("Far", "far"),
                Draft.ofClass("Base").field(ACC_STATIC, "near", STRING).field(ACC_STATIC, "far", STRING),
                Draft.ofInterface("Top").with(writer -> writer.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "far", STRING, null, "top")));
        String[] above = {"Top"};
        for (int level = 0; level < 40; level++) {
            loader.add(Draft.ofInterface("L" + level, above), Draft.ofInterface("R" + level, above));
            above = new String[] {"L" + level, "R" + level};
        }
        loader.add(Draft.ofClass("C", "Base", above));
        Show.result("in the superclass", () -> loader.run("Near"));
        Show.result("at the top", () -> loader.run("Far"));
    }
}
