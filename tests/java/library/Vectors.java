// javac: --add-modules jdk.incubator.vector -Xlint:none -nowarn
// options: --add-modules jdk.incubator.vector
// slow
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/** The incubating Vector API works without a JVM's help. */
public class Vectors {
    public static void main(String[] arguments) {
        IntVector numbers = IntVector.fromArray(IntVector.SPECIES_128, new int[] {1, 2, 3, 4}, 0);
        System.out.println(numbers.mul(numbers).reduceLanes(VectorOperators.ADD));
        System.out.println(IntVector.broadcast(IntVector.SPECIES_PREFERRED, 7).neg().lane(1));
    }
}
