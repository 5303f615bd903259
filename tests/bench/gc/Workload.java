import java.lang.ref.Reference;
import java.util.List;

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
        List<PauseLog.Pause> pauses = log.next();
        double full = log.collect().total();
        double liveMegabytes = (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) / 1048576.0;
        Reference.reachabilityFence(this);
        String name = getClass().getName();
        PauseLog.report(name + ": total pause", pauses.stream().mapToDouble(PauseLog.Pause::total).sum(), "ms");
        PauseLog.report(name + ": longest pause", pauses.stream().mapToDouble(PauseLog.Pause::total).max().orElse(0), "ms");
        PauseLog.report(name + ": full pause per live MB", full * 1000 / liveMegabytes, "us/MB");
    }
}
