// options: -Xmx32m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1
// ibrik-options: -XX:+VerifyDuringGC -XX:+VerifyAfterGC -XX:+InterleaveConcurrentGC
// concurrent
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** An object that was only weakly reachable when marking began is read out, and kept where the marker has been. */
public class WeakReads extends Race {
    private static final int PLACES = 1009;

    private final Reference<?>[] references = new Reference<?>[PLACES];
    private final Token[] tokens = new Token[PLACES];
    private final String[] interned = new String[PLACES];

    WeakReads() {
        for (int i = 0; i < PLACES; i++)
            renew(i);
    }

    private void renew(int place) {
        tokens[place] = new Token(place);
        references[place] = place % 8 == 0 ? new SoftReference<>(tokens[place]) : new WeakReference<>(tokens[place]);
    }

    private void checkHeld(int place) {
        if (Token.checked(tokens[place]).id != place || references[place].get() != tokens[place])
            throw new AssertionError("reference " + place + " was cleared while its object was held");
    }

    private void holdOrLetGo(int place) {
        if (tokens[place] != null) {
            checkHeld(place);
            tokens[place] = null;
        } else if ((tokens[place] = (Token) references[place].get()) == null) {
            renew(place);
        }
    }

    /** The table of interned strings is a weak place too. */
    private void internOrLetGo(int place) {
        String text = Integer.toString(place + 7_000_000), unique = text.intern();
        if (!unique.equals(text) || interned[place] != null && interned[place] != unique)
            throw new AssertionError(text + " was interned twice");
        interned[place] = interned[place] == null ? unique : null;
    }

    /** A pass over the places takes about as long as a cycle, so many objects are weak when one begins. */
    @Override
    void step(Cell cell, int count) {
        if (count % 4 == 0)
            holdOrLetGo(count / 4 % PLACES);
        else if (count % 16 == 1)
            internOrLetGo(count / 16 % PLACES);
    }

    @Override
    void accountForOthers() {
        for (int place = 0; place < PLACES; place++)
            if (tokens[place] != null)
                checkHeld(place);
    }

    public static void main(String[] arguments) throws InterruptedException {
        run(WeakReads::new);
    }
}
