// ibrik-options: -Xcomp -XX:ReservedCodeCacheSize=256k
// own-process

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The program is far larger than the code cache, which fills, is swept, and leaves the rest interpreted. */
public class SmallCodeCache {
    public static void main(String[] arguments) {
        Map<String, Long> counts = IntStream.range(0, 3000)
                .mapToObj(i -> String.format("%x:%.1f", i % 7, i % 3 / 2.0).replaceAll("[.:]", "-"))
                .collect(Collectors.groupingBy(text -> text, TreeMap::new, Collectors.counting()));
        System.out.println(counts);
    }
}
