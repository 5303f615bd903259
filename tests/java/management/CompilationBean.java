// options: -Xmixed
// options: -Xint
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** The compiler's bean is there if the compiler is, and its time grows with the work. */
public class CompilationBean {
    public static void main(String[] arguments) {
        CompilationMXBean bean = ManagementFactory.getCompilationMXBean();
        System.out.println("present: " + (bean != null));
        if (bean == null)
            return;
        System.out.println(bean.getObjectName() + " " + bean.getName().contains("64-Bit"));
        System.out.println("timed: " + bean.isCompilationTimeMonitoringSupported());
        for (int i = 0; bean.getTotalCompilationTime() == 0; i++)
            String.format("%d", i);
        System.out.println("time has passed");
    }
}
