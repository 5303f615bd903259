// slow
// class-path: /usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar
// own-process
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/** VisualVM's reader must find in a dump of Ibrik's heap what it finds in one of HotSpot's. */
public class HeapDump {
    static class Base {
        long serial = 0x0102030405060708L;
        char letter = 'q';
    }

    static final class Node extends Base {
        double[] numbers = {1.5, -2};
        String[] words = {"first", null};
        boolean flag = true;
        float share = 0.25f;
        Node next = head;
    }

    static Node head;
    static short mark = -3;
    static int[] large = new int[600_000];

    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < 1000; i++) head = new Node();
        new Node().flag = false;
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.dumpHeap("heap.hprof", true);
        try {
            bean.dumpHeap("heap.hprof", true);
        } catch (IOException refusal) {
            System.out.println(refusal.getMessage());
        }
        Heap heap = HeapFactory.createHeap(new File("heap.hprof"));
        printObjects(heap);
        printOwnFrames(heap);
    }

    static void printObjects(Heap heap) {
        JavaClass self = heap.getJavaClassByName("HeapDump"), nodes = heap.getJavaClassByName("HeapDump$Node");
        System.out.println(nodes.getInstancesCount() + " " + nodes.getSuperClass().getName());
        System.out.println(self.getValueOfStaticField("mark") + " " + self.getClassLoader().getJavaClass().getName());
        System.out.println(((PrimitiveArrayInstance) self.getValueOfStaticField("large")).getLength());
        Instance node = (Instance) self.getValueOfStaticField("head");
        for (String field : "serial letter flag share".split(" ")) System.out.println(node.getValueOfField(field));
        System.out.println(((PrimitiveArrayInstance) node.getValueOfField("numbers")).getValues());
        for (Instance word : ((ObjectArrayInstance) node.getValueOfField("words")).getValues())
            System.out.println(word == null ? null : word.getJavaClass().getName());
        System.out.println(((Instance) node.getValueOfField("next")).getNearestGCRootPointer().equals(node));
        System.out.println(heap.getSummary().getTotalLiveInstances() > 3000);
        System.out.println(heap.getSystemProperties().getProperty("java.specification.version"));
    }

    static void printOwnFrames(Heap heap) {
        for (GCRoot root : heap.getGCRoots())
            if (root instanceof ThreadObjectGCRoot thread && thread.getStackTrace() != null)
                for (StackTraceElement frame : thread.getStackTrace())
                    if (frame.getClassName().equals("HeapDump") || frame.getMethodName().equals("dumpHeap0"))
                        System.out.println(frame);
    }
}
