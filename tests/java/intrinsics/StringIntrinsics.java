import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Random;

/** Strings of each width and of every length around a vector's, and some long enough to have safepoints. */
public class StringIntrinsics {
    static final String[] ALPHABETS = {"ab", "AI@[Z`z{i", "a\0\u007f", "a\u0080\u00ff", "a\u00ff\u0100\u6100\uffff"};
    static final Locale[] LOCALES = {Locale.ROOT, Locale.US, new Locale("tr"), new Locale("lt"), null};
    static final Random random = new Random(1);
    static final Checksum sums = new Checksum();

    /** Mostly one letter, so that searches and comparisons get far. */
    static String text(int length) {
        String alphabet = ALPHABETS[random.nextInt(ALPHABETS.length)];
        char[] characters = "a".repeat(length).toCharArray();
        for (int i = length == 0 ? 0 : random.nextInt(4); i > 0; i--)
            characters[random.nextInt(length)] = alphabet.charAt(random.nextInt(alphabet.length()));
        return new String(characters);
    }

    static void trial(int length) {
        String text = text(length), other = text(random.nextBoolean() ? length : random.nextInt(length + 1));
        int start = random.nextInt(length + 3) - 1, end = start + random.nextInt(20) - 1;
        String part = start >= 0 && start <= end && end <= length ? text.substring(start, end) : text(3);
        int character = "ab\0\u00ff\u0161\u6100".charAt(random.nextInt(6));
        Locale locale = LOCALES[random.nextInt(LOCALES.length)];
        sums.add("equals", () -> text.equals(other) + " " + text.equals(new String(text.toCharArray())));
        sums.add("compareTo", () -> text.compareTo(other));
        sums.add("builders", () -> new StringBuilder(text).compareTo(new StringBuilder(other)));
        sums.add("hashCode", text::hashCode);
        sums.add("indexOf char", () -> text.indexOf(character) + " " + text.indexOf(character, start));
        sums.add("lastIndexOf", () -> text.lastIndexOf(character) + " " + text.lastIndexOf(character, start));
        sums.add("indexOf", () -> text.indexOf(part) + " " + text.indexOf(part, start / 2));
        sums.add("startsWith", () -> text.startsWith(part, start) + " " + text.endsWith(part));
        sums.add("substring", () -> text.substring(start, end));
        sums.add("concat", () -> other.concat(text));
        sums.add("replace", () -> text.replace((char) character, '!') + text.replace('a', (char) character));
        sums.add("case", () -> text.toLowerCase(locale) + text.toUpperCase(locale) + (text.toLowerCase(locale) == text));
        sums.add("ignoring case", () -> text.equalsIgnoreCase(other) + " " + text.equalsIgnoreCase(text.toUpperCase(locale)));
        sums.add("append", () -> new StringBuilder(end + 1).append(part).append((char) character).append(other)
                .append((String) null).append('.').toString());
        sums.add("getChars", () -> {
            char[] to = new char[16];
            text.getChars(start, end, to, 1);
            return to;
        });
        for (Charset charset : new Charset[] {US_ASCII, ISO_8859_1, UTF_8}) {
            sums.add("getBytes", () -> text.getBytes(charset));
            sums.add("decode", () -> new String(text.getBytes(ISO_8859_1), charset));
            sums.add("encoder", () -> charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray())).array());
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 500; i++)
            trial(i % 50);
        for (int i = 0; i < 4; i++)
            trial(70_000);
        sums.add("null", () -> "a".startsWith(null));
        sums.show();
    }
}
