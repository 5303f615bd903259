import java.util.function.IntFunction;

/** Prints to the screen, a line at a time, and reports on standard error how long each kind of text held it up. */
public class Scrolling {
    static final int LINES = Integer.getInteger("lines", 4_000);
    static final String WORDS = "the quick brown fox jumps over the lazy dog, and then some more of the same, twice";

    static void measure(String name, IntFunction<String> line) {
        long start = System.nanoTime();
        for (int i = 0; i < LINES; i++) {
            System.out.println(line.apply(i));
        }
        System.err.println("result " + name + " " + (System.nanoTime() - start) / 1e3 / LINES + " us/line");
    }

    public static void main(String[] arguments) {
        measure("short lines", Integer::toString);
        measure("long lines", i -> WORDS.substring(i % 20));
        measure("colored lines", i -> "\033[3" + (1 + i % 7) + "mINFO\033[m " + WORDS.substring(i % 20));
    }
}
