import com.sun.management.UnixOperatingSystemMXBean;
import java.io.FileInputStream;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.TimeZone;

// own-process
/** What a program learns about the machine, the user and its own process. */
public class Surroundings {
    public static void main(String[] arguments) throws Exception {
        for (String name : new String[] {"os.name", "os.arch", "user.name", "user.home", "java.io.tmpdir"})
            Show.value(name, System.getProperty(name));
        Show.value("PATH", System.getenv("PATH"));
        Show.value("time zone", TimeZone.getDefault().getID());

        SecureRandom random = new SecureRandom();
        Show.value("random", random.getAlgorithm() + " " + Arrays.equals(random.generateSeed(16), random.generateSeed(16)));

        ProcessHandle self = ProcessHandle.current();
        Show.value("process", self.isAlive() + " " + self.info().startInstant().isPresent());

        UnixOperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class);
        Show.value("memory", system.getCommittedVirtualMemorySize() > 0 && system.getTotalMemorySize() > 0);
        Show.value("processor time", system.getProcessCpuTime() > 0);
        long before = system.getOpenFileDescriptorCount();
        try (FileInputStream input = new FileInputStream("/dev/null")) {
            Show.value("descriptors", system.getOpenFileDescriptorCount() - before + " " + input.read());
        }
    }
}
