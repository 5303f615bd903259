/** Floating point in the fields of objects: bodies that attract each other. */
public class Orbits extends Benchmark {
    private static final double STEP = 0.001;

    static final class Body {
        double x, y, z, vx, vy, vz, mass;

        void attract(Body other) {
            double dx = other.x - x;
            double dy = other.y - y;
            double dz = other.z - z;
            double squared = dx * dx + dy * dy + dz * dz + 0.01;
            double pull = STEP / (squared * Math.sqrt(squared));
            accelerate(dx, dy, dz, other.mass * pull);
            other.accelerate(dx, dy, dz, -mass * pull);
        }

        void accelerate(double dx, double dy, double dz, double factor) {
            vx += dx * factor;
            vy += dy * factor;
            vz += dz * factor;
        }

        void move() {
            x += vx * STEP;
            y += vy * STEP;
            z += vz * STEP;
        }
    }

    @Override
    long round() {
        Body[] bodies = new Body[12];
        for (int i = 0; i < bodies.length; i++) {
            bodies[i] = new Body();
            bodies[i].x = random(1000) / 100.0;
            bodies[i].y = random(1000) / 100.0;
            bodies[i].z = random(1000) / 100.0;
            bodies[i].mass = 1 + random(20);
        }
        for (int step = 0; step < 5000; step++) {
            for (int i = 0; i < bodies.length; i++) {
                for (int j = i + 1; j < bodies.length; j++) {
                    bodies[i].attract(bodies[j]);
                }
            }
            for (Body body : bodies) {
                body.move();
            }
        }
        return Double.doubleToLongBits(bodies[0].x + bodies[5].y + bodies[11].z);
    }

    public static void main(String[] arguments) {
        new Orbits().measure(arguments, 4626459170320200960L);
    }
}
