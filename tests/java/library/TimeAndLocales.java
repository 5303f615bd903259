import java.nio.charset.Charset;
import java.text.Collator;
import java.text.Normalizer;
import java.text.NumberFormat;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;

/** Data that the JDK reads from its other modules and files: time zones, locales and charsets. */
public class TimeAndLocales {
    static String hex(String text, String charset) {
        return HexFormat.of().formatHex(text.getBytes(Charset.forName(charset)));
    }

    public static void main(String[] arguments) {
        Instant instant = Instant.parse("2021-03-28T01:30:00Z");
        for (String zone : new String[] {"Europe/Berlin", "Asia/Kathmandu", "America/Sao_Paulo"})
            Show.value("zone", instant.atZone(ZoneId.of(zone)));
        Show.value("date", DateTimeFormatter.ofPattern("EEEE d MMMM", Locale.GERMANY).format(instant.atZone(ZoneId.of("UTC"))));
        Show.value("number", NumberFormat.getInstance(Locale.GERMANY).format(1234567.891));
        Show.value("case", hex("title".toUpperCase(new Locale("tr")), "UTF-8"));
        Show.value("collation", Collator.getInstance(Locale.ROOT).compare("\u00e4b", "az"));
        Show.value("normalized", hex(Normalizer.normalize("\u00e9", Normalizer.Form.NFD), "UTF-8"));
        for (String charset : new String[] {"UTF-16", "ISO-8859-15", "Shift_JIS", "IBM037"})
            Show.value(charset, hex("a\u20ac\u3042\ud83d\ude00", charset));
        long before = System.currentTimeMillis(), now = Instant.now().toEpochMilli();
        Show.value("clocks agree", before <= now && now <= System.currentTimeMillis() && instant.toEpochMilli() < now);
    }
}
