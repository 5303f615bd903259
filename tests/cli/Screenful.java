import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Random;

/** Something to look at: `talk` answers input, `flood` only prints, `quiet` sleeps, and `work` makes garbage. */
public class Screenful {
    record Parcel(int[] contents) {}

    static void talk() throws IOException {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (int i = 1; i <= 200; i++) {
            out.println("line " + i);
        }
        out.println("\033[1;32mgrün\033[m Ωж €");
        System.err.println("an error");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            out.println("read [" + line + "]");
        }
        throw new IllegalStateException("no more input");
    }

    /** Keeps about a fifth of the heap alive, in small objects and a few large ones. */
    static void work(int seed) {
        int share = (int) (Runtime.getRuntime().maxMemory() / 20);
        Parcel[] parcels = new Parcel[share / 400];
        Random random = new Random(seed);
        byte[][] large = new byte[1][];
        for (long i = 0; ; i++) {
            Parcel parcel = new Parcel(new int[50 + random.nextInt(100)]);
            if (i < parcels.length || i % 8 == 0) {
                parcels[i < parcels.length ? (int) i : random.nextInt(parcels.length)] = parcel;
            }
            if (i % 1_000_000 == 0) {
                large[0] = new byte[share / 2];
            }
            for (int j = 0; j < parcel.contents.length; j++) {
                parcel.contents[j] = random.nextInt();
            }
        }
    }

    /** Prints, gives the screen time to catch up, and then says nothing within a window of measurement. */
    static void fallSilent() throws InterruptedException {
        System.out.println("hush");
        Thread.sleep(2000);
        System.setProperty("ibrik.window", "begin");
        Thread.sleep(1500);
        System.setProperty("ibrik.window", "end");
        System.exit(0);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments[0].equals("talk")) {
            talk();
        } else if (arguments[0].equals("flood")) {
            for (int i = 1; i <= 100_000; i++) {
                System.out.println("line " + i);
            }
            return;
        } else if (arguments[0].equals("quiet")) {
            fallSilent();
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        for (int i = 1; i <= 3; i++) {
            int seed = i;
            new Thread(() -> work(seed), "packer-" + i).start();
        }
        System.out.println("working");
    }
}
