// class-path: /usr/share/java/xalan2.jar
// own-process
// rounds: 75
import java.io.StringReader;
import java.io.StringWriter;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/** Turns a catalogue into HTML with Apache Xalan, and with the JDK's XSLTC, which compiles it to old bytecode. */
public class Xalan {
    private static final String STYLESHEET = """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:output method="html" indent="no"/>
          <xsl:key name="by-author" match="book" use="@author"/>
          <xsl:template match="/catalogue">
            <html><body>
              <xsl:for-each select="book[generate-id() = generate-id(key('by-author', @author)[1])]">
                <xsl:sort select="count(key('by-author', @author))" data-type="number" order="descending"/>
                <xsl:sort select="@author"/>
                <h2><xsl:number value="position()" format="I. "/><xsl:value-of select="@author"/></h2>
                <p><xsl:value-of select="format-number(sum(key('by-author', @author)/price), '#,##0.00')"/></p>
                <ul><xsl:apply-templates select="key('by-author', @author)"/></ul>
              </xsl:for-each>
            </body></html>
          </xsl:template>
          <xsl:template match="book">
            <li title="{translate(title, 'aeiou', 'AEIOU')}">
              <xsl:call-template name="reverse"><xsl:with-param name="text" select="concat(title, ' ')"/></xsl:call-template>
            </li>
          </xsl:template>
          <xsl:template name="reverse">
            <xsl:param name="text"/>
            <xsl:if test="$text">
              <xsl:call-template name="reverse"><xsl:with-param name="text" select="substring-after($text, ' ')"/></xsl:call-template>
              <i><xsl:value-of select="substring-before($text, ' ')"/></i>
            </xsl:if>
          </xsl:template>
        </xsl:stylesheet>""";

    public static void main(String[] arguments) throws Exception {
        for (TransformerFactory factory : new TransformerFactory[] {TransformerFactory.newInstance(), TransformerFactory.newDefaultInstance()}) {
            Templates templates = factory.newTemplates(new StreamSource(new StringReader(STYLESHEET)));
            StringWriter page = new StringWriter();
            templates.newTransformer().transform(new StreamSource(new StringReader(catalogue())), new StreamResult(page));
            System.out.println(factory.getClass().getName() + ": " + new Digest().add(page.toString()).finish());
        }
    }

    private static String catalogue() {
        Words words = new Words(4);
        StringBuilder xml = new StringBuilder("<catalogue>");
        for (int i = 0; i < 1000; i++) {
            xml.append("<book author='").append(words.word()).append("'><title>").append(words.sentence(2 + i % 7))
                    .append("</title><price>").append(i * 37 % 900 / 8.0).append("</price></book>");
        }
        return xml.append("</catalogue>").toString();
    }
}
