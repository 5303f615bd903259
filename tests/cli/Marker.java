/** Collects before, within and after the window that it marks. */
public class Marker {
    public static void main(String[] arguments) {
        System.gc();
        System.setProperty("ibrik.window", "begin");
        System.gc();
        System.setProperty("ibrik.window", "end");
        System.gc();
    }
}
