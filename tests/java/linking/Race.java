import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;

/** Runs a task on several threads at once. */
final class Race {
    private Race() {}

    interface Task {
        Object run(int thread) throws Throwable;
    }

    /** The distinct outcomes. */
    static Set<Object> run(int count, Task task) throws InterruptedException {
        Set<Object> outcomes = ConcurrentHashMap.newKeySet();
        CyclicBarrier start = new CyclicBarrier(count);
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                try {
                    start.await();
                    outcomes.add(task.run(index));
                } catch (Throwable thrown) {
                    outcomes.add(thrown.getClass());
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads)
            thread.join();
        return outcomes;
    }
}
