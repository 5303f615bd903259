// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Classes are defined, passed around and dropped during marking. One instance is all that keeps each alive. */
public class ChangingLoaders extends Race {
    /** It grows old, and may be marked, before it has any class. */
    static final class Late extends ClassLoader {
        Class<?> define() {
            return defineClass(null, Isolated.GUEST, 0, Isolated.GUEST.length);
        }

        Class<?> defined() {
            return findLoadedClass(Isolated.Guest.class.getName());
        }
    }

    private final Supplier<?>[] guests = new Supplier<?>[13];
    private final Late[] late = Stream.generate(Late::new).limit(100).toArray(Late[]::new);
    private int defined;

    @Override
    void accountForOthers() {
        for (int i = 0; i < defined; i++)
            if (late[i].defined().getClassLoader() != late[i])
                throw new AssertionError("a loader has lost its class");
    }

    private static void check(Supplier<?> guest) {
        if (guest != null && (((long[]) guest.get()).length != 1000 || guest.getClass().getClassLoader() == null))
            throw new AssertionError("a class has lost its statics or its loader");
    }

    @Override
    void step(Cell cell, int count) throws ReflectiveOperationException {
        int place = count % guests.length, other = count / 7 % guests.length;
        Supplier<?> guest = guests[place];
        check(guest);
        if (count % 997 == 0 && defined < late.length)
            late[defined++].define();
        guests[place] = guests[other];
        guests[other] = count % 1999 == 0 ? (Supplier<?>) new Isolated().guest.getConstructor().newInstance() : guest;
    }

    public static void main(String[] arguments) throws InterruptedException {
        run(ChangingLoaders::new);
    }
}
