import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Building, splitting, searching, converting and hashing text. */
public class Strings extends Benchmark {
    private static final String[] SYLLABLES = {"ka", "lo", "Mi", "ren", "tu", "sha", "é", "Vor", "an", "quil"};

    private String sentence() {
        StringBuilder text = new StringBuilder();
        for (int word = 0; word < 10; word++) {
            for (int syllable = random(3); syllable >= 0; syllable--) {
                text.append(SYLLABLES[random(SYLLABLES.length)]);
            }
            text.append(' ');
        }
        return text.append(random(100_000)).toString();
    }

    private static int countVowels(String text) {
        int count = 0;
        for (int i = 0; i < text.length(); i++) {
            if ("aeiou".indexOf(text.charAt(i)) >= 0) {
                count++;
            }
        }
        return count;
    }

    @Override
    long round() {
        Map<String, Integer> frequencies = new HashMap<>();
        long sum = 0;
        for (int i = 0; i < 1200; i++) {
            String line = sentence();
            for (String word : line.toLowerCase(Locale.ROOT).split(" ")) {
                frequencies.put(word, frequencies.getOrDefault(word, 0) + 1);
            }
            String entry = "line " + i + ": " + line.replace("ka", "ko").trim();
            sum += countVowels(entry) + entry.indexOf("quil") + entry.getBytes(StandardCharsets.UTF_8).length;
            sum += Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1));
        }
        return sum + frequencies.hashCode();
    }

    public static void main(String[] arguments) {
        new Strings().measure(arguments, 1362415466L);
    }
}
