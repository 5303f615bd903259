// own-process
import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** StackWalker, across batches, reflection and hidden frames. */
public class StackWalking {
    static final StackWalker WITH_CLASSES = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() {
            return WITH_CLASSES.getCallerClass();
        }
    }

    static Object frames(StackWalker walker) {
        return walker.walk(frames -> frames.map(frame -> frame + "@" + frame.getByteCodeIndex()).toList());
    }

    static long countAt(int depth) {
        return depth == 0 ? WITH_CLASSES.walk(Stream::count) : countAt(depth - 1);
    }

    static boolean seesHiddenClass(StackWalker walker) {
        return walker.walk(frames -> frames.anyMatch(frame -> frame.getClassName().contains("$$Lambda")));
    }

    public static void main(String[] arguments) throws Throwable {
        var frames = StackWalking.class.getDeclaredMethod("frames", StackWalker.class);
        Show.value("plain", frames.invoke(null, WITH_CLASSES));
        Show.value("reflection", frames.invoke(null, StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES)));
        Show.result("hidden", () -> seesHiddenClass(StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES)));
        Show.result("not hidden", () -> seesHiddenClass(WITH_CLASSES));
        Show.value("batches", countAt(300));
        Show.value("type", WITH_CLASSES.walk(Stream::findFirst).get().getMethodType());
        Show.coldAndHot("caller", Show.HOT, () -> Callee.caller());
        Show.value("by reference", ((Supplier<?>) Callee::caller).get());
        Show.value("by handle", MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class)).invoke());
        Show.result("escaped", () -> WITH_CLASSES.walk(stream -> stream).count());
        Show.value("thread", Thread.currentThread().getStackTrace());
    }
}
