// ibrik-options: -Xmx16m -XX:StressGCInterval=499 -XX:+UnmapEvacuatedRegions -XX:+VerifyBeforeGC
// collectors
public class Stress {
    public static void main(String[] arguments) throws InterruptedException {
        StressWork.run();
    }
}
