import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntSupplier;

/** Object streams have the same bytes as on HotSpot, and read back. */
public class Serialization {
    static class Plain {
        int constructed = 7;
    }

    /** It has no serialVersionUID, so one is computed from what reflection reports. */
    @SuppressWarnings("serial")
    static class Node extends Plain implements Serializable {
        static final long[] INITIALIZED = {1};
        Node next = this;
        double[] values = {0.5, -0.0};
        transient int skipped = 9;
    }

    record Pair(String name, Thread.State state) implements Serializable {}

    static byte[] write(Object object) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        }
        return bytes.toByteArray();
    }

    static <T> T copy(T object, Class<T> type) throws Exception {
        return type.cast(new ObjectInputStream(new ByteArrayInputStream(write(object))).readObject());
    }

    public static void main(String[] arguments) throws Exception {
        Node node = copy(new Node(), Node.class);
        Show.value("node", new Object[] {node.next == node, node.values, node.skipped, node.constructed});
        Show.value("version", ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
        Show.value("array version", ObjectStreamClass.lookup(Node[].class).getSerialVersionUID());
        Show.value("bytes", Arrays.hashCode(write(List.of(node, new TreeMap<>(java.util.Map.of(1, "a"))))));
        Show.value("record", copy(new Pair("p", Thread.State.NEW), Pair.class));
        int captured = arguments.length + 3;
        Show.value("lambda", copy((IntSupplier & Serializable) () -> captured, IntSupplier.class).getAsInt());
        Show.value("trace", copy(new Error(), Error.class).getStackTrace());
        Show.result("refused", () -> write(new Plain()));
    }
}
