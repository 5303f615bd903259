// ibrik-options: -Xmx16m -XX:StressGCInterval=1 -XX:+UnmapEvacuatedRegions -XX:ParallelGCThreads=1
// only: hosted
// slow
public class StressEveryAllocation {
    public static void main(String[] arguments) throws InterruptedException {
        StressWork.run();
    }
}
