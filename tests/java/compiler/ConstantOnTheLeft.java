// ibrik-options: -Xbatch
/** A field that the last round of a loop has set is a constant only once the loop is peeled, and may be either operand. */
public class ConstantOnTheLeft {
    static long wide;
    static int narrow;

    static long multiply(double factor) {
        long sum = 0;
        for (int i = 382; i > 20; i -= 3) {
            wide *= (long) factor;
            narrow *= (int) factor;
            sum += wide + narrow;
            factor += i;
            wide = 9;
            narrow = -300;
        }
        return sum;
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < 2000; i++) sum += multiply(i);
        System.out.println(sum);
    }
}
