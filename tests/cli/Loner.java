import java.util.TreeMap;
import java.util.WeakHashMap;

/** One thread that, in its window, loads classes, has code compiled, drops weak references and prints. */
public class Loner {
    public static void main(String[] arguments) {
        TreeMap<String, int[]> strong = new TreeMap<>();
        WeakHashMap<Object, String> weak = new WeakHashMap<>();
        System.setProperty("ibrik.window", "begin");
        for (int i = 0; i < 10_000; i++) {
            String key = String.format("%d", i % 500);
            weak.put(strong.put(key, new int[100]), key);
            if (i % 5000 == 0) System.out.println(key);
        }
        System.setProperty("ibrik.window", "end");
    }
}
