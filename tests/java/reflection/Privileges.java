import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Permission;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.PropertyPermission;

/** Access control looks at the domains on the stack, down to the latest doPrivileged and its context. */
@SuppressWarnings("removal")
public class Privileges {
    static final Permission GRANTED = new PropertyPermission("java.version", "read");

    static class Manager extends SecurityManager {
        Class<?>[] context() {
            return getClassContext();
        }
    }

    static boolean isAllowed(Permission permission) {
        try {
            AccessController.checkPermission(permission);
            return true;
        } catch (SecurityException refused) {
            return false;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Show.value("granted", isAllowed(GRANTED));
        Show.value("refused", isAllowed(new PropertyPermission("user.home", "read")));
        var nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, new Permissions())});
        PrivilegedAction<Boolean> check = () -> isAllowed(GRANTED);
        PrivilegedAction<Boolean> nested = () -> AccessController.doPrivileged(check);
        for (int i = 0; i < Show.HOT; i++)
            AccessController.doPrivileged((PrivilegedAction<Object>) () -> null, nothing);
        Show.value("restricted", AccessController.doPrivileged(check, nothing));
        Show.value("privileged again", AccessController.doPrivileged(nested, nothing));
        PrivilegedAction<Thread> create = () -> new Thread(() -> Show.value("inherited", check.run()));
        Thread thread = AccessController.doPrivileged(create, nothing);
        thread.start();
        thread.join();
        Show.value("classes", new Manager().context());
    }
}
