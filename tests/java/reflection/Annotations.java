import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Callable;

/** Annotations in every position, and the proxies that implement them. */
public class Annotations {
    @Retention(RetentionPolicy.RUNTIME)
    @Inherited
    @interface Values {
        int number() default -1;
        long wide() default 1L << 40;
        float single() default 0.5f;
        double real() default 1e300;
        String[] texts() default {"a", "\u00e9\0"};
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT, ElementType.PARAMETER})
    @interface Tag {
        String value();
    }

    @Values(number = 3)
    static class Parent {
        @Deprecated(since = "1") List<@Tag("element") String> field;

        @Tag("result") int method(int plain, @Tag("parameter") int tagged) {
            return plain + tagged;
        }
    }

    static class Child extends @Tag("parent") Parent {}

    record Tagged(@Tag("component") int value) {}

    public static void main(String[] arguments) throws Exception {
        Values values = Child.class.getAnnotation(Values.class);
        Show.value("values", new Object[] {values.number(), values.wide(), values.single(), values.real(),
                                           values.texts()[1].hashCode(), values.type(), values.state()});
        Show.value("superclass", Child.class.getAnnotatedSuperclass());
        Show.value("field", Parent.class.getDeclaredField("field").getAnnotation(Deprecated.class).since());
        Show.value("field type", Parent.class.getDeclaredField("field").getAnnotatedType());
        Method method = Parent.class.getDeclaredMethods()[0];
        Show.value("method", new Object[] {method.getAnnotatedReturnType(), method.getParameterAnnotations()});
        Show.value("component", Tagged.class.getRecordComponents()[0].getAnnotations());
        Show.value("component type", Tagged.class.getRecordComponents()[0].getAnnotatedType());

        Object proxy = Proxy.newProxyInstance(Annotations.class.getClassLoader(),
                                              new Class<?>[] {Callable.class, Runnable.class}, (self, called, given) -> {
            if (called.getName().equals("toString"))
                return "a proxy";
            throw new Exception(called.getName());
        });
        Show.value("proxy", proxy);
        Show.result("declared", ((Callable<?>) proxy)::call);
        Show.effect("undeclared", ((Runnable) proxy)::run);
    }
}
