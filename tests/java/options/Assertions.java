// options: -ea:java.util... -da:java.util.concurrent... -ea:java.util.concurrent.Future -ea:... -da:Assertions$Off
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.Function;

/** The most specific of -ea and -da wins, whether the JVM answers or a class loader that has copied the rules. */
public class Assertions {
    static class Off {}

    static void showStatus() {
        for (Class<?> type : List.of(Assertions.class, Off.class, List.class, Function.class, Callable.class,
                Future.class, String.class, int.class))
            Show.value(type.getName(), type.desiredAssertionStatus());
    }

    public static void main(String[] arguments) {
        showStatus();
        Assertions.class.getClassLoader().setClassAssertionStatus("Another", true);
        showStatus();
        Show.value("arguments", ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(argument -> argument.matches("-[ed]a.*")).toList());
    }
}
