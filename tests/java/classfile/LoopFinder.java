import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Looks for a way back in a method: a branch or a handler that does not lie ahead. */
final class LoopFinder extends MethodVisitor {
    private record Range(Label end, Label handler) {}

    private final Set<Label> passed = new HashSet<>();
    private final List<Range> ranges = new ArrayList<>();
    private boolean hasFoundLoop;

    private LoopFinder() {
        super(Opcodes.ASM8);
    }

    static boolean mayLoop(byte[] file) {
        byte[] readable = file.clone();
        readable[7] = 59;
        LoopFinder finder = new LoopFinder();
        try {
            new ClassReader(readable).accept(new ClassVisitor(Opcodes.ASM8) {
                @Override
                @SuppressWarnings("deprecation")
                public void visitPermittedSubclassExperimental(String name) {} // this ASM refuses it by default

                @Override
                public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                    return finder;
                }
            }, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        } catch (RuntimeException unreadable) {
            return true;
        }
        return finder.hasFoundLoop;
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
        ranges.add(new Range(end, handler));
    }

    @Override
    public void visitLabel(Label label) {
        passed.add(label);
        for (Range range : ranges) {
            hasFoundLoop |= range.handler() == label && !passed.contains(range.end());
        }
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        hasFoundLoop |= passed.contains(target);
    }

    @Override
    public void visitTableSwitchInsn(int low, int high, Label otherwise, Label... targets) {
        visitLookupSwitchInsn(otherwise, null, targets);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
        hasFoundLoop |= passed.contains(otherwise) || List.of(targets).stream().anyMatch(passed::contains);
    }
}
