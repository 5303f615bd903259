import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

// own-process
/** Thread dumps with their locks, deadlocks, and what threads have used. */
public class ThreadBeans {
    static class First {}

    static class Second {}

    static final ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final CountDownLatch allHoldOne = new CountDownLatch(4);
    static volatile Object sink;

    static Thread start(String name, Show.Statement body) {
        Thread thread = new Thread(() -> Show.effect(name, body), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet() throws InterruptedException {
        allHoldOne.countDown();
        allHoldOne.await();
    }

    static void nest(Object outer, Show.Statement inner) throws Throwable {
        synchronized (outer) {
            inner.run();
        }
    }

    static void describe(Thread thread) {
        ThreadInfo info = bean.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        Show.value(info.getThreadName(), info.getThreadState() + " on " + info.getLockInfo().getClassName()
                + " of " + info.getLockOwnerName() + " in " + info.getStackTrace()[0].getMethodName());
        for (MonitorInfo monitor : info.getLockedMonitors())
            Show.value("  monitor", monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
        Show.value("  synchronizers", info.getLockedSynchronizers().length);
    }

    static String names(long[] ids) {
        return Show.sorted(Arrays.stream(bean.getThreadInfo(ids)).map(ThreadInfo::getThreadName).toArray());
    }

    static void locks() throws InterruptedException {
        Show.value("no deadlock", bean.findDeadlockedThreads());
        Object first = new First(), second = new Second(), third = new Object(), idle = new Object();
        ReentrantLock lock = new ReentrantLock();
        Thread[] threads = {
            start("a", () -> nest(first, () -> { meet(); nest(second, null); })),
            start("b", () -> nest(second, () -> { meet(); nest(first, null); })),
            start("c", () -> nest(third, () -> { meet(); lock.lock(); })),
            start("d", () -> { lock.lock(); meet(); nest(third, null); }),
            start("waiter", () -> nest(new First(), () -> nest(idle, idle::wait))),
        };
        Await.until(() -> bean.findDeadlockedThreads() != null && bean.findDeadlockedThreads().length == 4
                && threads[4].getState() == Thread.State.WAITING);
        Show.value("monitors", names(bean.findMonitorDeadlockedThreads()));
        Show.value("all", names(bean.findDeadlockedThreads()));
        for (Thread thread : threads)
            describe(thread);
        Show.value("counts", bean.getThreadInfo(threads[4].getId()).getWaitedCount() + " "
                + (bean.getThreadInfo(threads[0].getId()).getBlockedCount() > 0));
        Show.value("depths", bean.getThreadInfo(threads[0].getId()).getStackTrace().length + " "
                + bean.getThreadInfo(threads[0].getId(), 2).getStackTrace().length);
        Show.value("dump", Arrays.stream(bean.dumpAllThreads(false, false)).anyMatch(i -> i.getThreadName().equals("c")));
    }

    static void waitingTimes() throws InterruptedException {
        long id = Thread.currentThread().getId();
        Show.value("untimed", bean.getThreadInfo(id).getWaitedTime());
        bean.setThreadContentionMonitoringEnabled(true);
        Await.until(() -> bean.getThreadInfo(id).getWaitedTime() > 0);
        Show.value("timed", bean.getThreadInfo(id).getBlockedTime() >= 0);
    }

    static void usage() throws InterruptedException {
        long id = Thread.currentThread().getId(), time = bean.getCurrentThreadCpuTime();
        long bytes = bean.getThreadAllocatedBytes(id), started = bean.getTotalStartedThreadCount();
        for (int i = 0; i < 1000; i++)
            sink = new byte[1000];
        bytes = bean.getThreadAllocatedBytes(new long[] {id})[0] - bytes;
        Show.value("allocated", bytes >= 950_000 && bytes < 1_100_000);
        Await.until(() -> bean.getThreadCpuTime(id) > time);
        Thread ended = start("ended", () -> {});
        ended.join();
        Show.value("after its end", bean.getThreadInfo(ended.getId()) + " " + bean.getThreadCpuTime(ended.getId()));
        Show.value("started", bean.getTotalStartedThreadCount() > started);
        bean.resetPeakThreadCount();
        Show.value("order", bean.getPeakThreadCount() >= bean.getDaemonThreadCount());
        bean.setThreadCpuTimeEnabled(false);
        Show.value("disabled", bean.getCurrentThreadCpuTime());
    }

    public static void main(String[] arguments) throws Exception {
        locks();
        waitingTimes();
        usage();
    }
}
