// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Fields of random class chains overlap nothing and survive a collection; subtyping holds at any depth. */
public class Layouts implements Opcodes {
    static final String[] DESCRIPTORS = {"B", "S", "I", "J", "Ljava/lang/Object;"};
    static final int DEPTH = 10;

    static List<Class<?>> chain(Random random) {
        DraftLoader loader = new DraftLoader("chain");
        List<Class<?>> classes = new ArrayList<>();
        for (int depth = 0; depth < DEPTH; depth++) {
            Draft draft = Draft.ofClass("C" + depth, depth == 0 ? Draft.OBJECT : "C" + (depth - 1));
            for (int i = random.nextInt(5); i > 0; i--)
                draft.field(ACC_PUBLIC | (random.nextInt(4) == 0 ? ACC_STATIC : 0), "f" + depth + i, DESCRIPTORS[random.nextInt(DESCRIPTORS.length)]);
            classes.add(loader.define(draft));
        }
        return classes;
    }

    static Object valueFor(Field field) {
        long bits = field.getName().hashCode() * 0x9e3779b97f4a7c15L;
        return switch (field.getType().getName()) {
            case "byte" -> (Object) (byte) bits;
            case "short" -> (Object) (short) bits;
            case "int" -> (Object) (int) bits;
            case "long" -> (Object) bits;
            default -> Long.toString(bits);
        };
    }

    static void fields(Random random) throws Exception {
        List<Object> instances = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            Object instance = chain(random).get(DEPTH - 1).getConstructor().newInstance();
            for (Field field : instance.getClass().getFields())
                field.set(instance, valueFor(field));
            instances.add(instance);
        }
        System.gc();
        int intact = 0;
        for (Object instance : instances)
            for (Field field : instance.getClass().getFields())
                intact += field.get(instance).equals(valueFor(field)) ? 1 : 0;
        Show.value("intact", intact);
    }

    static void subtypes(Random random) {
        List<Class<?>> deep = chain(random);
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type : List.of(int.class, long.class, Object.class, Cloneable.class, List.class, Iterable.class,
                ArrayList.class, deep.get(3), deep.get(5), deep.get(6), deep.get(7), deep.get(9)))
            for (int dimensions : new int[] {0, 1, 2, 8, 9})
                types.add(dimensions == 0 ? type : Array.newInstance(type, new int[dimensions]).getClass());
        for (Class<?> type : types) {
            StringBuilder row = new StringBuilder();
            for (Class<?> other : types)
                row.append(type.isAssignableFrom(other) ? 'x' : '.');
            System.out.println(row + " " + Modifier.toString(type.getModifiers()) + " " + type.getName());
        }
    }

    public static void main(String[] arguments) throws Exception {
        fields(new Random(1));
        subtypes(new Random(2));
    }
}
