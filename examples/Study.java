import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The workload of docs/measuring.md: one thread that builds trees, some of which last. It warms up, and then marks
 * its window. It prints the window's ends by System.nanoTime, as JSON.
 *
 * <p>ibrik run --cpus 2 --isolate -Xms64m -Xmx64m -XX:+UseSerialGC -Xlog:gc,noise examples/Study.java
 */
public class Study {
    record Tree(Tree left, Tree right) {}

    static final Tree[] lasting = new Tree[64];

    static Tree grow(int height) {
        return height == 0 ? null : new Tree(grow(height - 1), grow(height - 1));
    }

    static void work(int rounds) {
        for (int round = 0; round < rounds; round++) lasting[round % lasting.length] = grow(10);
    }

    /** Linux's count for all cores. Ibrik's is in -Xlog:noise, and this gives zero there. */
    static long linuxInterrupts() throws IOException {
        Path statistics = Path.of("/proc/stat");
        if (!Files.exists(statistics)) return 0;
        for (String line : Files.readAllLines(statistics))
            if (line.startsWith("intr ")) return Long.parseLong(line.split(" ")[1]);
        return 0;
    }

    public static void main(String[] arguments) throws IOException {
        work(10_000);
        long interrupts = linuxInterrupts(), start = System.nanoTime();
        System.setProperty("ibrik.window", "begin");
        work(40_000);
        System.setProperty("ibrik.window", "end");
        long end = System.nanoTime();
        interrupts = linuxInterrupts() - interrupts;
        System.out.println(new StringBuilder("{\"begin\": ").append(start).append(", \"end\": ").append(end)
                .append(", \"interrupts\": ").append(interrupts).append("}"));
    }
}
