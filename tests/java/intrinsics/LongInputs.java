// options: -XX:UseAVX=2
// options: -XX:UseAVX=0
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** The vector loops and the checksums, at lengths and offsets on both sides of their thresholds. */
public class LongInputs {
    static final Random random = new Random(3);
    static final Checksum sums = new Checksum();

    static void arrays(byte[] bytes, int start, int place) {
        int count = bytes.length - Math.max(start, place);
        byte[] changed = bytes.clone();
        changed[place]++;
        sums.add("mismatch", () -> Arrays.mismatch(bytes, changed));
        Arrays.fill(changed, Math.min(start, place), place, (byte) -3);
        sums.add("fill bytes", () -> changed);
        int[] ints = random.ints(bytes.length).toArray();
        System.arraycopy(ints, start, ints, place, count);
        System.arraycopy(ints, start, ints, 3, bytes.length - Math.max(start, 3));
        System.arraycopy(changed, place, changed, start, count);
        sums.add("copy", () -> new Object[] {ints, changed});
        Arrays.fill(ints, Math.min(start, place), place, 0x12345678);
        sums.add("fill ints", () -> ints);
    }

    static void strings(int length, int place) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++)
            chars[i] = (char) ('a' + i % 23);
        for (char odd : new char[] {'!', '\u00e9', '\u8061'}) {
            chars[place] = odd;
            String text = new String(chars);
            sums.add("indexOf", () -> new int[] {text.indexOf(odd), text.indexOf('?')});
            sums.add("compress and inflate", () -> new Object[] {text, text.toCharArray()});
            sums.add("encode", () -> new Object[] {text.getBytes(StandardCharsets.UTF_8),
                    text.getBytes(StandardCharsets.ISO_8859_1)});
        }
    }

    static void checksums(byte[] bytes, int start) {
        ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        for (java.util.zip.Checksum sum : new java.util.zip.Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            sum.update(bytes, start, bytes.length - start);
            sum.update(-start);
            sum.update(direct.position(start));
            sum.update(bytes, bytes.length, 0);
            sums.add(sum.getClass().getName(), sum::getValue);
        }
    }

    static void trial(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        int start = random.nextInt(Math.min(length, 40)), place = random.nextInt(length);
        arrays(bytes, start, place);
        strings(length, place);
        checksums(bytes, start);
    }

    public static void main(String[] arguments) {
        for (int length = 4; length < 400; length++)
            trial(length);
        trial(70_000);
        sums.show();
    }
}
