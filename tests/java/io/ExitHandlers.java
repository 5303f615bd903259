// status: 9
/** A native library's exit handler calls exit itself. */
public class ExitHandlers {
    private static native void register();

    public static void main(String[] arguments) {
        System.loadLibrary("ExitHandlers");
        register();
        System.exit(3);
    }
}
