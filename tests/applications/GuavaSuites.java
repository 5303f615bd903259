// class-path: /usr/share/java/guava-testlib.jar /usr/share/java/guava.jar /usr/share/java/junit4.jar
// javac: -Xlint:-classfile
// slow
// own-process
// rounds: 9
import com.google.common.collect.testing.TestsForListsInJavaUtil;
import com.google.common.collect.testing.TestsForMapsInJavaUtil;
import com.google.common.collect.testing.TestsForQueuesInJavaUtil;
import com.google.common.collect.testing.TestsForSetsInJavaUtil;
import java.util.List;
import junit.framework.Test;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;

/**
 * Guava's test suites for the JDK's collections, under JUnit. With an argument, all of them, which take far longer.
 * A few of those expect ConcurrentHashMap's entry set to refuse additions, and fail on HotSpot too.
 */
public class GuavaSuites {
    public static void main(String[] arguments) {
        var lists = new TestsForListsInJavaUtil();
        var queues = new TestsForQueuesInJavaUtil();
        var maps = new TestsForMapsInJavaUtil();
        var sets = new TestsForSetsInJavaUtil();
        List<Test> suites = arguments.length > 0
                ? List.of(lists.allTests(), queues.allTests(), maps.allTests(), sets.allTests())
                : List.of(lists.testsForArrayList(), lists.testsForLinkedList(), queues.testsForArrayDeque(),
                        queues.testsForPriorityBlockingQueue(), maps.testsForHashMap(), sets.testsForLinkedHashSet());
        for (Test suite : suites) {
            Result result = new JUnitCore().run(suite);
            System.out.println(result.getRunCount() + " tests, " + result.getFailureCount() + " failures");
            result.getFailures().forEach(failure -> System.out.println("  " + failure.getTestHeader()));
        }
    }
}
