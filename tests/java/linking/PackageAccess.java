// own-process
/** A security manager is asked before a class gets at another package. */
public class PackageAccess {
    @SuppressWarnings("removal")
    static final class Manager extends SecurityManager {
        @Override
        public void checkPermission(java.security.Permission permission) {}

        @Override
        public void checkPackageAccess(String name) {
            if (name.equals("java.util.zip"))
                throw new SecurityException(name);
        }
    }

    @SuppressWarnings("removal")
    public static void main(String[] arguments) {
        System.setSecurityManager(new Manager());
        Show.result("allowed", () -> java.util.BitSet.class);
        Show.result("resolved", () -> java.util.zip.CRC32.class);
        Show.result("by name", () -> Class.forName("java.util.zip.Adler32"));
    }
}
