import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Streams and lambdas: queries over a list of orders. */
public class Streams extends Benchmark {
    enum Region { NORTH, SOUTH, EAST, WEST }

    record Order(int customer, Region region, List<Integer> prices) {
        int total() {
            return prices.stream().mapToInt(Integer::intValue).sum();
        }
    }

    private Order randomOrder() {
        return new Order(random(300), Region.values()[random(4)], List.of(random(500), random(500), random(50)));
    }

    @Override
    long round() {
        List<Order> orders = IntStream.range(0, 4000).mapToObj(i -> randomOrder()).toList();
        Map<Region, Integer> revenue = orders.stream().collect(
                Collectors.groupingBy(Order::region, TreeMap::new, Collectors.summingInt(Order::total)));
        long distinctPrices = orders.stream()
                .flatMap(order -> order.prices().stream())
                .filter(price -> price > 20)
                .distinct()
                .count();
        List<Integer> customers = orders.stream()
                .filter(order -> order.region() == Region.EAST)
                .sorted(Comparator.comparing(Order::customer).reversed())
                .map(Order::customer)
                .limit(100)
                .toList();
        long squares = IntStream.rangeClosed(1, 50_000)
                .filter(n -> n % 3 != 0)
                .mapToLong(n -> (long) n * n)
                .reduce(0, Long::sum);
        return List.copyOf(revenue.values()).hashCode() + distinctPrices + customers.hashCode() + squares;
    }

    public static void main(String[] arguments) {
        new Streams().measure(arguments, 27777965826322L);
    }
}
