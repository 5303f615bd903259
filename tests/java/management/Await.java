import java.util.function.BooleanSupplier;

final class Await {
    private Await() {}

    static void until(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean())
            Thread.sleep(2);
    }
}
