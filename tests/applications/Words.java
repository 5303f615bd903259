import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Made-up text in which, as in real text, a few words are common. */
final class Words {
    private static final String[] SYLLABLES = {"ka", "lo", "mi", "ren", "tu", "sha", "vé", "bri", "on", "zu"};

    private final Random random;

    Words(long seed) {
        random = new Random(seed);
    }

    String word() {
        StringBuilder word = new StringBuilder();
        for (int rank = random.nextInt(1 + random.nextInt(1 + random.nextInt(3000))); word.isEmpty() || rank > 0; rank /= 10) {
            word.append(SYLLABLES[rank % 10]);
        }
        return word.toString();
    }

    String sentence(int length) {
        return Stream.generate(this::word).limit(length).collect(Collectors.joining(" "));
    }
}
