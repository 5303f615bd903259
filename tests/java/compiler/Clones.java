import java.util.Arrays;

/** Hot code clones short arrays and plain objects by a shortcut, and a failed cast's message may be a kept one. */
public class Clones {
    private static final int ROUNDS = 30_000;

    static class Plain {
        long number = 7;
        String text = "text";

        Object copy() throws CloneNotSupportedException {
            return super.clone();
        }

        @Override
        public String toString() {
            return getClass().getName() + " " + number + " " + text;
        }
    }

    static class Willing extends Plain implements Cloneable {}

    private static String describeCopy(Plain original) throws CloneNotSupportedException {
        Object copy = original.copy();
        return (copy != original) + " " + copy;
    }

    /** A copy has the contents of its original, but not its lock. */
    private static int copyEachLength(Object[][] originals) {
        int hash = 0;
        for (Object[] row : originals) {
            Object[] copies = {((byte[]) row[0]).clone(), ((char[]) row[1]).clone(), ((long[]) row[2]).clone(), null};
            synchronized (row[3]) {
                copies[3] = ((String[]) row[3]).clone();
                hash += Thread.holdsLock(copies[3]) ? 1 : 0;
            }
            hash = hash * 31 + Arrays.deepHashCode(copies);
        }
        return hash;
    }

    public static void main(String[] arguments) {
        Object[] words = new String[] {"a", "b"}, absent = null;
        long[] wide = new long[5000];
        wide[4999] = 9;
        Show.coldAndHot("cloneable", ROUNDS, () -> describeCopy(new Willing()));
        Show.coldAndHot("not cloneable", ROUNDS, () -> describeCopy(new Plain()));
        Show.coldAndHot("covariant", ROUNDS, () -> words.clone().getClass() + Arrays.toString(words.clone()));
        Show.coldAndHot("long", Show.HOT, () -> wide.clone()[4999]);
        Object[][] originals = new Object[20][];
        for (int length = 0; length < originals.length; length++) {
            String text = "abcdefghijklmnopqrst".substring(0, length);
            originals[length] = new Object[] {text.getBytes(), text.toCharArray(), text.chars().asLongStream().toArray(),
                text.chars().mapToObj(Integer::toString).toArray(String[]::new)};
        }
        Show.coldAndHot("each length", Show.HOT, () -> copyEachLength(originals));
        Show.failure("null", () -> absent.clone());
        for (Object thing : new Object[] {"text", 1L, words, new Plain()}) {
            Show.coldAndHot("to Integer", 3, () -> (Integer) thing);
            Show.coldAndHot("to Willing", 3, () -> (Willing) thing);
        }
    }
}
