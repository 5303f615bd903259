import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** Reflection, proxies, method handles and serialization. */
public class Reflecting {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Stored {}

    @Stored
    public static class Item implements Serializable {
        private static final long serialVersionUID = 1;
        public int number;
        public String name = "item";
        public Map<String, Integer> tags = new HashMap<>();

        public int plus(int other) {
            return number + other;
        }
    }

    private static final Class<?>[] TYPES = {String.class, ArrayList.class, int[].class, Map.Entry.class, Thread.State.class};

    private static long invoke(int count) throws Exception {
        Method plus = Item.class.getMethod("plus", int.class);
        Item item = new Item();
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += (Integer) plus.invoke(item, i);
        return sum;
    }

    private static long fields(int count) throws Exception {
        Field number = Item.class.getField("number"), name = Item.class.getField("name");
        Item item = new Item();
        long sum = 0;
        for (int i = 0; i < count; i++) {
            number.setInt(item, i);
            sum += number.getInt(item) + ((String) name.get(item)).length();
        }
        return sum;
    }

    private static long members(int count) throws Exception {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += ArrayList.class.getMethod("size").getModifiers() + Item.class.getDeclaredFields().length
                    + Item.class.getAnnotations().length;
        return sum;
    }

    private static long questions(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            Class<?> type = TYPES[i % TYPES.length];
            sum += type.getModifiers() + type.getSimpleName().length() + type.getInterfaces().length;
            sum += type.isArray() || type.isInterface() || type.isEnum() || type.isPrimitive() ? 1 : 0;
            sum += Serializable.class.isAssignableFrom(type) || type.isInstance(TYPES) ? 1 : 0;
        }
        return sum;
    }

    private static long nesting(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            Class<?> type = TYPES[i % TYPES.length];
            sum += type.getEnclosingClass() == null ? 0 : 1;
            sum += type.isAnonymousClass() || type.isRecord() || type.isHidden() || type.getNestHost() == type ? 1 : 0;
        }
        return sum;
    }

    private static long arrays(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            Object array = Array.newInstance(i % 2 == 0 ? int.class : Integer.class, 4);
            Array.set(array, 1, i);
            sum += (Integer) Array.get(array, 1) + Array.getLength(array);
        }
        return sum;
    }

    private static IntUnaryOperator proxy(ClassLoader loader) {
        return (IntUnaryOperator) Proxy.newProxyInstance(loader, new Class<?>[] {IntUnaryOperator.class},
                (self, method, values) -> (Integer) values[0] + 1);
    }

    private static long proxyCalls(int count) {
        IntUnaryOperator proxy = proxy(Reflecting.class.getClassLoader());
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += proxy.applyAsInt(i);
        return sum;
    }

    private static long proxyClasses(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += proxy(new ClassLoader() {}).applyAsInt(i);
        return sum;
    }

    private static long handles(int count, int callsEach) {
        long sum = 0;
        try {
            for (int i = 0; i < count; i++) {
                MethodHandle plus = MethodHandles.lookup()
                        .findVirtual(Item.class, "plus", MethodType.methodType(int.class, int.class)).bindTo(new Item());
                for (int call = 0; call < callsEach; call++)
                    sum += (int) plus.invokeExact(call);
            }
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
        return sum;
    }

    private static long serialize(int streams, int itemsEach) throws Exception {
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < itemsEach; i++) {
            items.add(new Item());
            items.get(i).tags.put("tag" + i, i);
        }
        long sum = 0;
        for (int i = 0; i < streams; i++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream output = new ObjectOutputStream(bytes)) {
                output.writeObject(items);
            }
            sum += ((List<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).size();
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("Method.invoke", 500_000, Reflecting::invoke);
        Feature.time("Field.get and set", 500_000, Reflecting::fields);
        Feature.time("find members", 30_000, Reflecting::members);
        Feature.time("ask a class", 200_000, Reflecting::questions);
        Feature.time("ask about nesting", 30_000, Reflecting::nesting);
        Feature.time("reflect.Array", 50_000, Reflecting::arrays);
        Feature.time("proxy calls", 500_000, Reflecting::proxyCalls);
        Feature.time("proxy classes", 50, Reflecting::proxyClasses);
        Feature.time("find method handles", 5000, count -> handles(count, 1));
        Feature.time("call a method handle", 500_000, count -> handles(1, count));
        Feature.time("serialize a large list", 5000, count -> serialize(1, count));
        Feature.time("serialize small lists", 1000, count -> serialize(count, 2));
    }
}
