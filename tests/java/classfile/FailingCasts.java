import java.util.ArrayList;

/** Hot code knows an object's class, and inlines a method whose cast that class would fail. */
public class FailingCasts {
    private static final Object CONSTANT = new Object();

    private static int sizeIfAsked(Object object, boolean isAsked) {
        return isAsked ? ((ArrayList<?>) object).size() : 1;
    }

    private static int both(boolean isAsked) {
        return sizeIfAsked(new Object(), isAsked) + sizeIfAsked(CONSTANT, isAsked);
    }

    public static void main(String[] arguments) {
        int total = sizeIfAsked(new ArrayList<>(), true);
        for (int i = 0; i < 20_000; i++) {
            total += both(false);
        }
        System.out.println(total);
        try {
            both(true);
        } catch (ClassCastException e) {
            System.out.println(e.getMessage());
        }
    }
}
