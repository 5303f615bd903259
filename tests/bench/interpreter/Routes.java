import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;

/** The collections of java.util, with boxed keys: searching a road map. */
public class Routes extends Benchmark {
    private static final int TOWNS = 4000;

    record Leg(int town, int distance) implements Comparable<Leg> {
        @Override
        public int compareTo(Leg other) {
            return Integer.compare(distance, other.distance);
        }
    }

    private Map<Integer, List<Leg>> buildRoads() {
        Map<Integer, List<Leg>> roads = new HashMap<>();
        for (int town = 0; town < TOWNS; town++) {
            List<Leg> legs = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                legs.add(new Leg(random(TOWNS), 1 + random(100)));
            }
            roads.put(town, legs);
        }
        return roads;
    }

    private static Map<Integer, Integer> shortestDistances(Map<Integer, List<Leg>> roads) {
        Map<Integer, Integer> distances = new HashMap<>();
        PriorityQueue<Leg> frontier = new PriorityQueue<>(List.of(new Leg(0, 0)));
        while (!frontier.isEmpty()) {
            Leg nearest = frontier.poll();
            if (distances.putIfAbsent(nearest.town(), nearest.distance()) == null) {
                for (Leg leg : roads.get(nearest.town())) {
                    if (!distances.containsKey(leg.town())) {
                        frontier.add(new Leg(leg.town(), nearest.distance() + leg.distance()));
                    }
                }
            }
        }
        return distances;
    }

    private static int countReachable(Map<Integer, List<Leg>> roads) {
        Set<Integer> seen = new HashSet<>();
        Deque<Integer> pending = new ArrayDeque<>(List.of(1));
        while (!pending.isEmpty()) {
            for (Leg leg : roads.get(pending.poll())) {
                if (seen.add(leg.town())) {
                    pending.add(leg.town());
                }
            }
        }
        return seen.size();
    }

    @Override
    long round() {
        Map<Integer, List<Leg>> roads = buildRoads();
        TreeMap<Integer, Integer> townsByDistance = new TreeMap<>();
        for (int distance : shortestDistances(roads).values()) {
            townsByDistance.put(distance, townsByDistance.getOrDefault(distance, 0) + 1);
        }
        long sum = countReachable(roads);
        for (Map.Entry<Integer, Integer> entry : townsByDistance.entrySet()) {
            sum = 31 * sum + entry.getKey() * entry.getValue();
        }
        return sum;
    }

    public static void main(String[] arguments) {
        new Routes().measure(arguments, 2085293268390996209L);
    }
}
