import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Defines drafts on demand, takes chosen classes from other loaders, and leaves the rest to the class path. */
class DraftLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final Map<String, Draft> drafts = new ConcurrentHashMap<>();
    private final Map<String, ClassLoader> lenders = new ConcurrentHashMap<>();

    DraftLoader(String name, Draft... own) {
        super(name, DraftLoader.class.getClassLoader());
        add(own);
    }

    final DraftLoader add(Draft... more) {
        for (Draft draft : more)
            drafts.put(draft.name.replace('/', '.'), draft);
        return this;
    }

    final DraftLoader borrow(ClassLoader lender, String... names) {
        for (String name : names)
            lenders.put(name, lender);
        return this;
    }

    final Class<?> define(Draft draft) {
        return define(draft.bytes());
    }

    final Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (lenders.containsKey(name))
            return lenders.get(name).loadClass(name);
        if (!drafts.containsKey(name))
            return super.loadClass(name, resolve);
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : define(drafts.get(name));
        }
    }

    final Object call(String className, String method) throws Throwable {
        try {
            return Class.forName(className, true, this).getMethod(method).invoke(null);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    final Object run(String className) throws Throwable {
        return call(className, "run");
    }

    /** Like Show.result, without the identity hashes and addresses in messages. */
    static void show(String label, Show.Action action) {
        String text;
        try {
            text = String.valueOf(action.run());
        } catch (Throwable thrown) {
            text = thrown.getCause() == null ? thrown.toString() : thrown + " caused by " + thrown.getCause();
        }
        Show.value(label, text.replaceAll("(@|/0x)(0x)?[0-9a-f]+", "$1"));
    }
}
