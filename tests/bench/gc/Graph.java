/** Small objects with edges in all directions, so that nearly every step of a trace misses the cache. */
public class Graph extends Workload {
    static final class Vertex {
        Vertex first, second, third;
        long label;
    }

    private final Vertex[][] components = new Vertex[16][];

    private Vertex[] component() {
        Vertex[] vertices = new Vertex[MEGABYTES * 400];
        for (int i = 0; i < vertices.length; i++) {
            vertices[i] = new Vertex();
            vertices[i].label = i;
            garbage = new int[24];
        }
        for (Vertex vertex : vertices) {
            vertex.first = vertices[random(vertices.length)];
            vertex.second = vertices[random(vertices.length)];
            vertex.third = vertices[random(vertices.length)];
        }
        return new Vertex[] {vertices[0], vertices[vertices.length / 2]};
    }

    @Override
    long run() {
        long sum = 0;
        for (int i = 0; i < 64; i++) {
            components[i % components.length] = component();
            sum += components[i % components.length][0].first.second.third.label;
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        new Graph().measure();
    }
}
