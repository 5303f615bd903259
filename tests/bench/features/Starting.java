// options: -Dtimes=1
// options: -Dtimes=10
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;

/** Is timed from outside: it starts, loads and links 100 of the JDK's classes or ten times as many, and ends. */
public class Starting {
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        int wanted = 100 * Integer.getInteger("times"), methods = 0;
        try (ModuleReader reader = ModuleFinder.ofSystem().find("java.base").orElseThrow().open()) {
            for (String file : reader.list().filter(name -> name.matches("java/util/.*class")).sorted().limit(wanted).toList())
                methods += Class.forName(file.replace(".class", "").replace('/', '.'), false, null).getDeclaredMethods().length;
        }
        System.out.println(methods > 0);
    }
}
