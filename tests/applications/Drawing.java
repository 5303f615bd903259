// options: -Djava.awt.headless=true
// slow
// own-process
import java.awt.Color;
import java.awt.Font;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import javax.imageio.ImageIO;

/** Draws shapes and text with Java 2D, which runs fontconfig, FreeType and libjpeg on the kernel's C library. */
public class Drawing {
    public static void main(String[] arguments) throws Exception {
        BufferedImage image = new BufferedImage(400, 300, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setPaint(new GradientPaint(0, 0, Color.ORANGE, 400, 300, Color.BLUE));
        Words words = new Words(8);
        for (int i = 0; i < 100; i++) {
            graphics.rotate(0.1, 200, 150);
            graphics.drawOval(2 * i, i, 80, 30);
            graphics.setFont(new Font(Font.SANS_SERIF, i % 4, 8 + i % 20));
            graphics.drawString(words.sentence(2), 2 * i, 3 * i);
        }
        for (String format : new String[] {"png", "jpg"}) {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            ImageIO.write(image, format, file);
            System.out.println(format + ": " + new Digest().add(file.toByteArray()).finish());
        }
    }
}
