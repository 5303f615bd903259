import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Deep library code: String.format and regular expressions over a web server's log. */
public class Logs extends Benchmark {
    private static final String[] PAGES = {"/", "/index.html", "/shop/item?id=", "/images/logo.png?v="};
    private static final Pattern ENTRY =
            Pattern.compile("(\\d+(?:\\.\\d+){3}) \\[(\\d\\d):(\\d\\d)] \"(GET|POST) ([^ \"]+)\" (\\d{3}) ([\\d.]+)ms");
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    private String entry() {
        return String.format(Locale.ROOT, "10.%d.%d.%d [%02d:%02d] \"%s %s%d\" %d %.2fms", random(256), random(256),
                random(256), random(24), random(60), random(5) == 0 ? "POST" : "GET", PAGES[random(4)], random(1000),
                200 + 100 * random(4), random(100_000) / 37.0);
    }

    @Override
    long round() {
        long sum = 0;
        for (int i = 0; i < 700; i++) {
            Matcher matcher = ENTRY.matcher(entry());
            if (!matcher.matches()) {
                throw new AssertionError("an entry does not match");
            }
            sum += NUMBER.matcher(matcher.group(5)).replaceAll("N").hashCode() + Integer.parseInt(matcher.group(6));
            sum += (long) Double.parseDouble(matcher.group(7));
        }
        return sum;
    }

    public static void main(String[] arguments) {
        new Logs().measure(arguments, -234554134314L);
    }
}
