/** Runs out of memory twice. */
public class Hoarder {
    public static void main(String[] arguments) {
        for (int i = 0; i < 2; i++) {
            try {
                System.out.println(new long[1 << 28].length);
            } catch (OutOfMemoryError expected) {
                System.out.println("caught");
            }
        }
    }
}
