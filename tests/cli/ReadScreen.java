import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * ReadScreen FONT SCALE PATTERN: asks QEMU's monitor for pictures of the screen until their text matches, and
 * prints that text. The monitor reads the pipe monitor.in, and FONT is one of the tables in build/fonts.
 */
public class ReadScreen {
    static final long PATIENCE_MILLISECONDS = 150_000;
    static final Path DUMP = Path.of("screen.ppm");
    static final Pattern HEADER = Pattern.compile("P6\n(\\d+) (\\d+)\n255\n");

    static final Map<List<Integer>, Integer> GLYPHS = new HashMap<>();
    static int glyphHeight;
    static int scale;

    record Screen(byte[] bytes, int start, int width, int height) {
        int pixel(int x, int y) {
            int at = start + 3 * (y * width + x);
            return (bytes[at] & 255) << 16 | (bytes[at + 1] & 255) << 8 | bytes[at + 2] & 255;
        }
    }

    /** Of characters that look alike, the first counts. Lines and blocks are left out, as charts resemble them. */
    static void readFont(Path table) throws IOException {
        for (String line : Files.readAllLines(table)) {
            List<Integer> numbers = Arrays.stream(line.split(",")).map(Integer::decode).toList();
            glyphHeight = numbers.size() - 1;
            if (numbers.get(0) >= ' ' && numbers.get(0) < '─') {
                GLYPHS.putIfAbsent(numbers.subList(1, numbers.size()), numbers.get(0));
            }
        }
    }

    /** No letter reaches the last pixel of its cell, which therefore has the background's color. */
    static int readCell(Screen screen, int left, int top) {
        int glyphWidth = glyphHeight / 2;
        int paper = screen.pixel(left + glyphWidth * scale - 1, top + glyphHeight * scale - 1);
        Integer[] rows = new Integer[glyphHeight];
        for (int y = 0; y < glyphHeight; y++) {
            int dots = 0;
            for (int x = 0; x < glyphWidth; x++) {
                dots |= screen.pixel(left + x * scale, top + y * scale) == paper ? 0 : 0x8000 >> x;
            }
            rows[y] = dots;
        }
        return GLYPHS.getOrDefault(Arrays.asList(rows), (int) ' ');
    }

    static String readText(Screen screen) {
        StringBuilder text = new StringBuilder();
        int height = glyphHeight * scale;
        for (int top = 0; top + height <= screen.height; top += height) {
            StringBuilder line = new StringBuilder();
            for (int left = 0; left + height / 2 <= screen.width; left += height / 2) {
                line.appendCodePoint(readCell(screen, left, top));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }

    /** Null until QEMU has written all of it. */
    static Screen readDump() throws IOException {
        byte[] bytes = Files.exists(DUMP) ? Files.readAllBytes(DUMP) : new byte[0];
        Matcher header = HEADER.matcher(new String(bytes, 0, Math.min(bytes.length, 32), StandardCharsets.US_ASCII));
        if (!header.lookingAt()) {
            return null;
        }
        Screen screen =
                new Screen(bytes, header.end(), Integer.parseInt(header.group(1)), Integer.parseInt(header.group(2)));
        return bytes.length == screen.start + 3 * screen.width * screen.height ? screen : null;
    }

    static Screen capture(long deadline) throws IOException, InterruptedException {
        Files.deleteIfExists(DUMP);
        Files.writeString(Path.of("monitor.in"), "screendump " + DUMP + "\n", StandardOpenOption.APPEND);
        while (System.currentTimeMillis() < deadline) {
            Thread.sleep(50);
            Screen screen = readDump();
            if (screen != null) {
                return screen;
            }
        }
        return null;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        readFont(Path.of(arguments[0]));
        scale = Integer.parseInt(arguments[1]);
        Pattern wanted = Pattern.compile(arguments[2], Pattern.MULTILINE);
        long deadline = System.currentTimeMillis() + PATIENCE_MILLISECONDS;
        String text = "";
        for (Screen screen; (screen = capture(deadline)) != null; Thread.sleep(300)) {
            text = readText(screen);
            if (wanted.matcher(text).find()) {
                break;
            }
        }
        System.out.write(text.getBytes(StandardCharsets.UTF_8));
        System.out.flush();
        System.exit(wanted.matcher(text).find() ? 0 : 1);
    }
}
