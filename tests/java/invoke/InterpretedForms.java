// options: -Djava.lang.invoke.MethodHandle.COMPILE_THRESHOLD=3
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;

/** A LambdaForm that the JDK interprets reaches invokeBasic and the linkTo methods through member names. */
public class InterpretedForms {
    public static void main(String[] arguments) throws Throwable {
        MethodHandle add = MethodHandles.lookup().findStatic(Math.class, "addExact", methodType(long.class, long.class, long.class));
        MethodHandle size = MethodHandles.lookup().findVirtual(List.class, "size", methodType(int.class));
        MethodHandle combined = MethodHandles.filterArguments(MethodHandles.insertArguments(add, 0, 1L << 40), 0,
                size.asType(methodType(long.class, List.class)));
        for (int i = 0; i < 5; i++)
            System.out.println((long) combined.invokeExact(List.of(1, 2)));
    }
}
