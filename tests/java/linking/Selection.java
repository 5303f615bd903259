// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Random hierarchies over two packages, in which any type may declare m with any flags. Calls it in every way
 * on every receiver. The argument is the number of hierarchies.
 */
public class Selection implements Opcodes {
    static final int INTERFACES = 4, CLASSES = 4, ABSENT = -1;
    static final int[] INTERFACE_FLAGS = {ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT,
        ACC_PUBLIC | ACC_ABSTRACT, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC};
    static final int[] CLASS_FLAGS = {ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC, 0, 0, 0,
        ACC_PROTECTED, ACC_PRIVATE, ACC_PUBLIC | ACC_ABSTRACT, ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC};

    final Random random;
    final List<Draft> interfaces = new ArrayList<>(), classes = new ArrayList<>();
    final DraftLoader loader = new DraftLoader("one");
    final List<Call> calls = new ArrayList<>();
    final boolean usesHandles;
    /** HotSpot lets a class's private or static method hide a default method, against the specification. */
    boolean mayHideDefaults;

    record Call(String holder, String method, int opcode) {}

    Selection(int seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        usesHandles = seed % 4 == 0;
        for (int i = 0; i < INTERFACES; i++)
            interfaces.add(declare(Draft.ofInterface("p/I" + i, someInterfaces()), INTERFACE_FLAGS));
        for (int i = 0; i < CLASSES; i++) {
            String name = (random.nextBoolean() ? "p/C" : "q/C") + i;
            classes.add(declare(Draft.ofClass(name, i == 0 ? Draft.OBJECT : classes.get(i - 1).name, someInterfaces()), CLASS_FLAGS));
        }
    }

    String[] someInterfaces() {
        return interfaces.stream().filter(draft -> random.nextInt(3) == 0).map(draft -> draft.name).toArray(String[]::new);
    }

    Draft declare(Draft draft, int[] choices) {
        int flags = choices[random.nextInt(choices.length)];
        mayHideDefaults |= choices == CLASS_FLAGS && flags != ABSENT && (flags & (ACC_PRIVATE | ACC_STATIC)) != 0;
        loader.add(flags == ABSENT ? draft : draft.method(flags, "m"));
        return draft;
    }

    void invoke(MethodVisitor code, int opcode, Draft owner, Draft receiver) {
        boolean isInterface = opcode == INVOKEINTERFACE;
        if (usesHandles && opcode != INVOKESPECIAL) {
            code.visitLdcInsn(new Handle(isInterface ? H_INVOKEINTERFACE : H_INVOKEVIRTUAL, owner.name, "m", Draft.GIVES_OBJECT, isInterface));
            Draft.instantiate(code, receiver.name);
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke", "(Ljava/lang/Object;)Ljava/lang/Object;", false);
        } else {
            Draft.instantiate(code, receiver.name);
            code.visitMethodInsn(opcode, owner.name, "m", Draft.GIVES_OBJECT, isInterface);
        }
    }

    void addCall(Draft caller, int opcode, Draft owner, Draft receiver) {
        String name = "call" + calls.size();
        caller.method(ACC_PUBLIC | ACC_STATIC, name, Draft.GIVES_OBJECT, code -> invoke(code, opcode, owner, receiver));
        calls.add(new Call(caller.name.replace('/', '.'), name, opcode));
    }

    String outcome(Call call) {
        try {
            return (String) loader.call(call.holder, call.method);
        } catch (Throwable thrown) {
            // HotSpot's invokeinterface reports conflicting defaults as abstract, against the specification.
            boolean isBlurred = call.opcode == INVOKEINTERFACE && thrown instanceof AbstractMethodError;
            return (isBlurred ? IncompatibleClassChangeError.class : thrown.getClass()).getSimpleName();
        }
    }

    String run() {
        for (int receiver = 0; receiver < CLASSES; receiver++) {
            for (int owner = 0; owner <= receiver; owner++) {
                addCall(classes.get(owner), INVOKEVIRTUAL, classes.get(owner), classes.get(receiver));
                addCall(classes.get(receiver), INVOKESPECIAL, classes.get(owner), classes.get(receiver));
            }
            for (Draft owner : mayHideDefaults ? List.<Draft>of() : interfaces)
                addCall(classes.get(0), INVOKEINTERFACE, owner, classes.get(receiver));
        }
        StringBuilder outcomes = new StringBuilder();
        for (Call call : calls)
            outcomes.append(' ').append(outcome(call));
        return outcomes.toString();
    }

    public static void main(String[] arguments) {
        int count = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 24;
        for (int seed = 0; seed < count; seed++)
            System.out.println(seed + new Selection(seed).run());
    }
}
