// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.invoke.MethodType;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Classes that are defined through a Lookup. */
public class HiddenClasses implements Opcodes {
    private static Object secret() {
        return "secret";
    }

    static Lookup hide(Draft draft, ClassOption... options) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(draft.bytes(), true, options);
    }

    static Object run(Lookup lookup) throws Throwable {
        return lookup.findStatic(lookup.lookupClass(), "run", MethodType.methodType(Object.class)).invoke();
    }

    static void names() throws Throwable {
        Lookup lookup = hide(Draft.ofClass("Hidden").run(code -> code.visitLdcInsn(Type.getObjectType("Hidden"))));
        Class<?> hidden = lookup.lookupClass();
        DraftLoader.show("names", () -> hidden + " " + hidden.arrayType().getName() + " " + hidden.getCanonicalName());
        Show.value("itself", run(lookup) == hidden);
        Show.value("place", hidden.getClassLoader() == HiddenClasses.class.getClassLoader() && hidden.getModule() == HiddenClasses.class.getModule());
        Show.failure("by its name", () -> Class.forName(hidden.getName()));
        Show.failure("by its file's name", () -> Class.forName("Hidden"));
        Show.failure("as a superclass", () -> hide(Draft.ofClass("Child", hidden.getName().replace('/', '+'))));
        Show.failure("own superclass", () -> hide(Draft.ofClass("Hidden", "Hidden")));
        Show.failure("own array", () -> run(hide(Draft.ofClass("Hidden").run(code -> code.visitLdcInsn(Type.getType("[LHidden;"))))));
    }

    static void nests() throws Throwable {
        Draft spy = Draft.ofClass("Spy").run(code -> code.visitMethodInsn(INVOKESTATIC, "HiddenClasses", "secret", Draft.GIVES_OBJECT, false));
        Show.failure("stranger", () -> run(hide(spy)));
        Lookup nestmate = hide(spy, ClassOption.NESTMATE);
        Show.value("nestmate", run(nestmate) + " " + nestmate.lookupClass().getNestHost());
        Show.value("nestmate's nestmate", run(nestmate.defineHiddenClass(spy.bytes(), true, ClassOption.NESTMATE, ClassOption.STRONG)));
    }

    public static void main(String[] arguments) throws Throwable {
        names();
        nests();
        Lookup withData = MethodHandles.lookup().defineHiddenClassWithClassData(Draft.ofClass("Data").bytes(), "data", false);
        Show.value("class data", MethodHandles.classData(withData, "_", String.class));
        Show.failure("unverifiable", () -> MethodHandles.lookup().defineHiddenClass(Draft.ofClass("Bad").run(code -> code.visitInsn(ICONST_0)).bytes(), false));
        Show.failure("illegal name", () -> MethodHandles.lookup().defineClass(Draft.ofClass("Bad").field(0, "a.b", "I").bytes()));
        byte[] visible = Draft.ofClass("DefinedByLookup").bytes();
        Show.value("visible", MethodHandles.lookup().defineClass(visible) == Class.forName("DefinedByLookup"));
        Show.failure("twice", () -> MethodHandles.lookup().defineClass(visible));
    }
}
