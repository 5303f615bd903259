// class-path: /usr/share/java/sunflow.jar /usr/share/java/janino.jar
// slow
// own-process
// rounds: 60
import java.nio.ByteBuffer;
import java.security.NoSuchAlgorithmException;
import org.sunflow.SunflowAPI;
import org.sunflow.core.Display;
import org.sunflow.image.Color;
import org.sunflow.math.Matrix4;
import org.sunflow.math.Point3;
import org.sunflow.math.Vector3;
import org.sunflow.system.UI;
import org.sunflow.system.ui.SilentInterface;

/** Ray-traces a glass teapot and a mirror ball in a Cornell box, on all cores. */
public class Sunflow implements Display {
    private static final int SIZE = 160;

    private final ByteBuffer pixels = ByteBuffer.allocate(SIZE * SIZE * Integer.BYTES);

    public static void main(String[] arguments) throws NoSuchAlgorithmException {
        UI.set(new SilentInterface());
        SunflowAPI scene = new SunflowAPI();
        buildRoom(scene);
        scene.parameter("eta", 1.6f);
        scene.shader("glass", "glass");
        scene.shader("mirror", "mirror");
        scene.parameter("subdivs", 4);
        scene.geometry("teapot", "teapot");
        place(scene, "teapot", "glass", Matrix4.translation(20, -20, -60).multiply(Matrix4.scale(0.25f)));
        scene.geometry("ball", "sphere");
        place(scene, "ball", "mirror", Matrix4.translation(-30, 10, -35).multiply(Matrix4.scale(25)));

        scene.parameter("resolutionX", SIZE);
        scene.parameter("resolutionY", SIZE);
        scene.parameter("bucket.size", 16);
        scene.parameter("camera", "eye");
        scene.options(SunflowAPI.DEFAULT_OPTIONS);
        Sunflow image = new Sunflow();
        scene.render(SunflowAPI.DEFAULT_OPTIONS, image);
        System.out.println("centre " + Integer.toHexString(image.pixels.getInt((SIZE * SIZE + SIZE) / 2 * Integer.BYTES)));
        System.out.println(new Digest().add(image.pixels.array()).finish());
    }

    private static void buildRoom(SunflowAPI scene) {
        scene.parameter("transform", Matrix4.lookAt(new Point3(0, -200, 0), new Point3(0, 0, 0), new Vector3(0, 0, 1)));
        scene.parameter("fov", 45f);
        scene.camera("eye", "pinhole");
        scene.parameter("corner0", new Point3(-60, -60, -60));
        scene.parameter("corner1", new Point3(60, 60, 60));
        scene.parameter("leftColor", null, 0.8f, 0.2f, 0.2f);
        scene.parameter("radiance", null, 15, 15, 15);
        scene.parameter("samples", 8);
        scene.light("room", "cornell_box");
    }

    private static void place(SunflowAPI scene, String geometry, String shader, Matrix4 transform) {
        scene.parameter("transform", transform);
        scene.parameter("shaders", shader);
        scene.instance(geometry + ".instance", geometry);
    }

    @Override
    public synchronized void imageUpdate(int left, int top, int width, int height, Color[] colors, float[] alphas) {
        for (int i = 0; i < width * height; i++) {
            pixels.putInt(((top + i / width) * SIZE + left + i % width) * Integer.BYTES, colors[i].toRGB());
        }
    }

    @Override
    public void imageBegin(int width, int height, int bucketSize) {}

    @Override
    public void imagePrepare(int left, int top, int width, int height, int thread) {}

    @Override
    public void imageFill(int left, int top, int width, int height, Color color, float alpha) {}

    @Override
    public void imageEnd() {}
}
