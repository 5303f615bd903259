/** The C library as a user's JNI library sees it. */
public class CLibrary {
    private static native String report();

    public static void main(String[] arguments) {
        System.loadLibrary("CLibrary");
        System.out.print(report());
    }
}
