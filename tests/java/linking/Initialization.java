import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** JVMS 5.5: what initialises a class, in which order, and what other threads and later attempts see. */
public class Initialization {
    static final List<String> events = new ArrayList<>();

    static int note(String event) {
        events.add(event);
        return events.size();
    }

    interface Plain {
        int PLAIN = note("Plain");
    }

    interface Top {
        int TOP = note("Top");

        default void top() {}
    }

    interface Middle extends Top, Plain {
        int MIDDLE = note("Middle");

        default void middle() {}
    }

    interface Last extends Plain {
        int LAST = note("Last");

        private void helper() {}
    }

    static class Base {
        static int inherited = note("Base");
    }

    static class Derived extends Base implements Middle, Last {
        static int own = note("Derived");
    }

    static class Early {
        static int seen = Late.value;
        static int value = 1;
    }

    static class Late {
        static int value = Early.value + 10;
    }

    static class Failing {
        static int value = Integer.parseInt("x");
    }

    static class FailingChild extends Failing {
        static void touch() {}
    }

    static class Erring {
        static int value = fail();

        static int fail() {
            throw new AssertionError();
        }
    }

    static final CountDownLatch entered = new CountDownLatch(1), release = new CountDownLatch(1);
    static final AtomicInteger runs = new AtomicInteger();

    static class Slow {
        static int value;

        static {
            runs.incrementAndGet();
            entered.countDown();
            // A site that the initialising thread has used must still stop the others.
            for (int i = 0; i < Show.HOT; i++)
                readSlow();
            try {
                release.await();
            } catch (InterruptedException exception) {
                throw new AssertionError(exception);
            }
            value = 7;
        }

        static int read() {
            return value;
        }
    }

    static int readSlow() {
        return Slow.read() + Slow.value;
    }

    static void race() throws InterruptedException {
        AtomicInteger sum = new AtomicInteger();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(new Thread(() -> sum.addAndGet(readSlow())));
            threads.get(i).start();
            entered.await();
        }
        threads.get(1).interrupt();
        Thread.sleep(20);
        release.countDown();
        for (Thread thread : threads)
            thread.join();
        Show.value("race", runs + " " + sum);
    }

    public static void main(String[] arguments) throws Exception {
        Thread.currentThread().setName("main");
        Object[] passive = {Derived.class, new Derived[1], Class.forName("[LInitialization$Derived;")};
        Show.value("passive", passive.length + " " + events);
        Show.value("inherited field", Derived.inherited + " " + events);
        Show.value("order", Derived.own + " " + events);
        Show.value("interface field", Derived.PLAIN + " " + events);
        Show.value("cycle", Early.seen + " " + Early.value);
        for (int attempt = 0; attempt < 2; attempt++) {
            Show.effect("child", () -> FailingChild.touch());
            Show.result("failing", () -> Failing.value);
            Show.result("error", () -> Erring.value);
        }
        race();
    }
}
