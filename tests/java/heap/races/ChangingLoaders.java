// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC
// concurrent
import java.util.function.Supplier;

/** Classes are defined, passed around and dropped during marking. One instance is all that keeps each alive. */
public class ChangingLoaders extends Race {
    private final Supplier<?>[] guests = new Supplier<?>[13];

    private static void check(Supplier<?> guest) {
        if (guest != null && (((long[]) guest.get()).length != 1000 || guest.getClass().getClassLoader() == null))
            throw new AssertionError("a class has lost its statics or its loader");
    }

    @Override
    void step(Cell cell, int count) throws ReflectiveOperationException {
        int place = count % guests.length, other = count / 7 % guests.length;
        Supplier<?> guest = guests[place];
        check(guest);
        guests[place] = guests[other];
        guests[other] = count % 1999 == 0 ? (Supplier<?>) new Isolated().guest.getConstructor().newInstance() : guest;
    }

    public static void main(String[] arguments) throws InterruptedException {
        run(ChangingLoaders::new);
    }
}
