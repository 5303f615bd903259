import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import javax.imageio.ImageIO;

// options: -Djava.awt.headless=true
// slow
/** The JDK's image libraries, and the host's libjpeg and liblcms2 that they need. */
public class Images {
    public static void main(String[] arguments) throws Exception {
        BufferedImage image = new BufferedImage(32, 32, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setColor(Color.ORANGE);
        graphics.fillOval(4, 4, 24, 24);
        for (String format : new String[] {"png", "jpeg"}) {
            ByteArrayOutputStream encoded = new ByteArrayOutputStream();
            ImageIO.write(image, format, encoded);
            BufferedImage decoded = ImageIO.read(new ByteArrayInputStream(encoded.toByteArray()));
            Show.value(format, encoded.size() + " " + Arrays.hashCode(decoded.getRGB(0, 0, 32, 32, null, 0, 32)));
        }
    }
}
