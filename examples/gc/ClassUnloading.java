import java.lang.reflect.Proxy;

/**
 * Classes live in the metaspace, outside the heap, and go when their loader does. Growth past -XX:MetaspaceSize
 * starts a full collection to find such loaders.
 *
 * <pre>ibrik run -XX:MetaspaceSize=16m -Xlog:gc,gc+metaspace examples/gc/ClassUnloading.java</pre>
 */
public class ClassUnloading {
    public static void main(String[] arguments) {
        for (int i = 0; i < 4000; i++) {
            ClassLoader loader = new ClassLoader() {};
            Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, values) -> null);
        }
        System.out.println("made 4000 classes, each with a loader of its own");
    }
}
