// status: 127
/** A library loads though an import is undefined, and the program ends when that is called. */
public class MissingImport {
    private static native void call();

    public static void main(String[] arguments) {
        System.loadLibrary("MissingImport");
        System.out.println("loaded");
        call();
        System.out.println("survived");
    }
}
