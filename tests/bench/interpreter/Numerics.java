/** Floating-point loops over arrays and locals: a matrix product, heat diffusion and the Mandelbrot set. */
public class Numerics extends Benchmark {
    private static final int SIZE = 110;

    private static double[][] multiply(double[][] a, double[][] b) {
        double[][] product = new double[SIZE][SIZE];
        for (int i = 0; i < SIZE; i++) {
            for (int j = 0; j < SIZE; j++) {
                double sum = 0;
                for (int k = 0; k < SIZE; k++) {
                    sum += a[i][k] * b[k][j];
                }
                product[i][j] = sum;
            }
        }
        return product;
    }

    private static void diffuse(double[][] plate) {
        for (int i = 1; i < SIZE - 1; i++) {
            double[] row = plate[i];
            for (int j = 1; j < SIZE - 1; j++) {
                row[j] = 0.25 * (plate[i - 1][j] + plate[i + 1][j] + row[j - 1] + row[j + 1]);
            }
        }
    }

    private static int escapeTime(float real, float imaginary) {
        float x = 0;
        float y = 0;
        int time = 0;
        while (time < 150 && x * x + y * y < 4) {
            float next = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next;
            time++;
        }
        return time;
    }

    @Override
    long round() {
        double[][] matrix = new double[SIZE][SIZE];
        long sum = 0;
        for (int i = 0; i < SIZE; i++) {
            for (int j = 0; j < SIZE; j++) {
                matrix[i][j] = random(1000) / 999.0;
                sum += escapeTime(2.2f * i / SIZE - 1.7f, 2f * j / SIZE - 1);
            }
        }
        double[][] plate = multiply(matrix, matrix);
        for (int step = 0; step < 60; step++) {
            diffuse(plate);
        }
        return sum + Double.doubleToLongBits(plate[SIZE / 2][SIZE / 3]);
    }

    public static void main(String[] arguments) {
        new Numerics().measure(arguments, 4628366352012378875L);
    }
}
