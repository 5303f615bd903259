// options: -Xms64m -Xmx64m
// only: hosted
import java.io.StringReader;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

/** A real application: Xerces parses documents, of which the last few stay in memory. */
public class Documents extends Workload {
    private final Document[] recent = new Document[6];

    private String catalogue() {
        StringBuilder text = new StringBuilder("<catalogue>");
        for (int i = 0; i < 5000; i++) {
            text.append("<item id='").append(i).append("'><name>part ").append(random(100000));
            text.append("</name><price>").append(random(1000)).append("</price></item>");
        }
        return text.append("</catalogue>").toString();
    }

    @Override
    long run() throws Exception {
        DocumentBuilder parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        long sum = 0;
        for (int i = 0; i < 50; i++) {
            recent[i % recent.length] = parser.parse(new InputSource(new StringReader(catalogue())));
            sum += recent[i % recent.length].getDocumentElement().getTextContent().hashCode();
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        new Documents().measure();
    }
}
