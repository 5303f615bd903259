import java.lang.ref.Reference;

/** A fixed piece of work whose pauses are measured. It keeps its live data in its fields. */
abstract class Workload {
    /** The heap for which the work is sized. */
    static final int MEGABYTES = Integer.getInteger("megabytes", 512);

    /** A store here keeps a compiler from optimising an allocation away. */
    static Object garbage;

    private long seed = 1;

    /** Returns a checksum. */
    abstract long run() throws Exception;

    final int random(int bound) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33) % bound;
    }

    final void measure() throws Exception {
        System.out.println("checksum " + run());
        if (Boolean.getBoolean("unmeasured"))
            return;
        PauseLog log = new PauseLog();
        String name = getClass().getName();
        log.summarize(name);
        if (Boolean.getBoolean("concurrent"))
            return;
        double full = log.collect().total();
        double liveMegabytes = (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) / 1048576.0;
        Reference.reachabilityFence(this);
        PauseLog.report(name + ": full pause per live MB", full * 1000 / liveMegabytes, "us/MB");
    }
}
