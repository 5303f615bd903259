// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** What the JVM asks of class loaders, from one thread and from several. */
public class Loaders {
    static final int THREADS = 4;

    static void names() {
        for (String name : new String[] {"[[I", "[Ljava.lang.String;", "int", "[V", "[", "[Lno.Such;", "no.Such",
                "java/lang/String", "", "[".repeat(256) + "I", "java.lang.Absent", "java.sql.Date"}) {
            DraftLoader.show("application", () -> Class.forName(name));
            DraftLoader.show("boot", () -> Class.forName(name, false, null));
        }
    }

    static void misbehaving() {
        for (Class<?> answer : new Class<?>[] {null, String.class}) {
            ClassLoader liar = new ClassLoader() {
                @Override
                public Class<?> loadClass(String name) {
                    return answer;
                }
            };
            DraftLoader.show("answers " + answer, () -> Class.forName("p.Wanted", false, liar));
        }
    }

    static void serialLoader() throws InterruptedException {
        AtomicInteger requests = new AtomicInteger();
        var loader = new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) {
                requests.addAndGet(Thread.holdsLock(this) ? 1 : 100);
                return Loaders.class;
            }

            Class<?> initiated(String name) {
                return findLoadedClass(name);
            }
        };
        Show.value("before", loader.initiated("Loaders"));
        Show.value("serial", Race.run(THREADS, thread -> Class.forName("Loaders", false, loader)) + " " + requests);
        Show.value("after", loader.initiated("Loaders"));
    }

    /** Holds each request for one of the names until there is one for the other too. */
    static final class Rendezvous extends DraftLoader {
        static {
            registerAsParallelCapable();
        }

        private final CyclicBarrier both = new CyclicBarrier(2);
        private final Set<String> awaited = ConcurrentHashMap.newKeySet();

        Rendezvous(Draft first, Draft second) {
            super("rendezvous", first, second);
            awaited.addAll(Set.of(first.name, second.name));
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                try {
                    if (awaited.remove(name))
                        both.await();
                } catch (Exception exception) {
                    throw new AssertionError(exception);
                }
                return super.loadClass(name, resolve);
            }
        }
    }

    static void parallelLoader() throws InterruptedException {
        ClassLoader independent = new Rendezvous(Draft.ofClass("C0"), Draft.ofClass("C1"));
        Show.value("at once", Show.sorted(Race.run(2, thread -> Class.forName("C" + thread, true, independent)).toArray()));
        DraftLoader chain = new DraftLoader("chain", Draft.ofClass("C0"));
        for (int i = 1; i < 40; i++)
            chain.add(Draft.ofClass("C" + i, "C" + (i - 1)));
        Show.value("chain", Race.run(THREADS, thread -> {
            Object instance = Class.forName("C" + (39 - thread), true, chain).getConstructor().newInstance();
            return Class.forName("[[LC20;", false, chain).getName() + " " + chain.loadClass("C20").isInstance(instance);
        }));
        DraftLoader contested = new DraftLoader("contested");
        Show.value("one definition", Show.sorted(Race.run(THREADS, thread -> contested.define(Draft.ofClass("C"))).toArray()));
        Show.value("boot", Race.run(THREADS, thread -> Class.forName("[Ljava.util.concurrent.Exchanger$Participant;", true, null)));
    }

    public static void main(String[] arguments) throws InterruptedException {
        names();
        misbehaving();
        serialLoader();
        parallelLoader();
    }
}
