// status: 143
import java.lang.reflect.Proxy;
import java.util.concurrent.SynchronousQueue;

/** A program's own signal handler runs, and SIGTERM runs the shutdown hooks. */
public class Signals {
    // By reflection, because javac's warning about sun.misc cannot be suppressed.
    public static void main(String[] arguments) throws Exception {
        Class<?> signal = Class.forName("sun.misc.Signal"), handlerType = Class.forName("sun.misc.SignalHandler");
        var named = signal.getConstructor(String.class);
        var handle = signal.getMethod("handle", signal, handlerType);
        var raise = signal.getMethod("raise", signal);
        var received = new SynchronousQueue<Object>();
        Object handler = Proxy.newProxyInstance(null, new Class<?>[] {handlerType}, (self, method, given) -> {
            received.put(given[0]);
            return null;
        });
        Show.value("previous", handle.invoke(null, named.newInstance("USR1"), handler));
        raise.invoke(null, named.newInstance("USR1"));
        Show.value("received", received.take());
        Show.result("unknown", () -> named.newInstance("NONE"));
        for (String name : new String[] {"KILL", "SEGV", "QUIT"})
            Show.result(name, () -> handle.invoke(null, named.newInstance(name), handler));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        raise.invoke(null, named.newInstance("TERM"));
        Thread.currentThread().join();
    }
}
