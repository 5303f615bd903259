// options: -XX:MaxGCPauseMillis=10 -Dgoal=10
// options: -XX:MaxGCPauseMillis=25 -Dgoal=25
// options: -XX:MaxGCPauseMillis=50 -Dgoal=50
// options: -XX:MaxGCPauseMillis=200 -Dgoal=200
import java.util.Arrays;

/** How many pauses miss their goal, while a service is filled and then runs as fast as it can. */
public class Goals {
    public static void main(String[] arguments) {
        int goal = Integer.getInteger("goal");
        Shop shop = new Shop(0, 1);
        for (int i = 0; i < 800 * Shop.MEGABYTES; i++)
            shop.serve();
        System.out.println("checksum " + shop.checksum);
        double[] pauses = new PauseLog().summarize(goal + " ms");
        PauseLog.report(goal + " ms: pauses over the goal",
                100.0 * Arrays.stream(pauses).filter(pause -> pause > goal).count() / pauses.length, "%");
    }
}
