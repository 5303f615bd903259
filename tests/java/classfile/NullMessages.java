// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.List;
import java.util.function.Supplier;

/** What a NullPointerException says was null. */
public class NullMessages {
    static NullMessages root;
    static int one = 1;
    NullMessages next;
    long wide;
    int[][] grid = new int[2][];

    static <T> T nothing() {
        return null;
    }

    static int[] ints(String text, Object[] others, StringBuilder builder, List<?> list) {
        return null;
    }

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static void arrays(boolean[] z, char[] c, short[] s, long[] j, float[] f, double[] d, Object[][] a) {
        show(() -> z[0] = true);
        show(() -> c[0]++);
        show(() -> s[0] = 1);
        show(() -> j[0] = 1);
        show(() -> f[0]++);
        show(() -> d[0] = d.length);
        show(() -> a[300][1] = "");
        show(() -> a[one][a[0].length].hashCode());
        show(() -> a[one + 1][0] = a);
        show(() -> a[(int) nothing()][0] = a);
        show(() -> a["ab".length()][0] = a);
    }

    void members(NullMessages other) {
        show(() -> root.wide = 1);
        show(() -> other.next.wide++);
        show(() -> next.members(this));
        show(() -> grid[one][0]++);
        show(() -> ints(null, null, null, null)[0]++);
        show(() -> NullMessages.<List<String>>nothing().add(1, ""));
        show(() -> ((NullMessages) nothing()).wide++);
        show(() -> (one > 0 ? root : next).wide++);
        show(() -> new NullMessages().next.wide++);
        show(() -> (root = next).wide++);
        other.next = other;
        show(() -> other.next.next.next.next.next.next.grid[0][0]++);
        int[][][][][][][] deep = new int[1][1][1][1][1][1][];
        show(() -> deep[0][0][0][0][0][0][0]++);
    }

    static void statements(RuntimeException failure, String key) {
        show(() -> {
            throw failure;
        });
        show(() -> {
            synchronized (key) {
                one++;
            }
        });
        show(() -> {
            switch (one) {
                case 1, 500 -> key.length();
                default -> one++;
            }
        });
        show(() -> {
            throw new NullPointerException();
        });
        show(() -> java.util.Objects.requireNonNull(key));
        show(() -> ((Supplier<?>) key::length).get());
        show(() -> java.util.stream.Stream.of(key).map(String::length).toList());
        show(() -> System.arraycopy(key, 0, key, 0, 0));
    }

    /** Without a LocalVariableTable. */
    static void unnamed() throws ReflectiveOperationException {
        for (String code : List.of("aload 2", "aconst_null, astore 2, aload 2", "aconst_null, astore 5, aload 5", "aconst_null",
                "aload 2, iconst_0, swap, dup_x1, pop2", "jsr s, aload 2, goto e, s:, astore 4, ret 4, e:")) {
            Assembler made = new Assembler(49, "java/lang/Object").method("run", "(J[I)I", code + ", arraylength, ireturn");
            System.out.println(made.outcome(0L, null));
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        arrays(null, null, null, null, null, null, new Object[400][]);
        new NullMessages().members(new NullMessages());
        statements(null, null);
        unnamed();
    }
}
