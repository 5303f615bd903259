/** A hot method casts nothing but null, so the class that it names is never resolved. */
public class NullCasts {
    static final class Unused {}

    static int classify(Object object) {
        return (Unused) object == null && !(object instanceof Unused[]) ? 1 : 0;
    }

    public static void main(String[] arguments) {
        int count = 0;
        for (int i = 0; i < 300_000; i++)
            count += classify(arguments.length > 0 ? arguments : null);
        System.out.println(count);
    }
}
