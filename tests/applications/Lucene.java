// class-path: /usr/share/maven-repo/org/apache/lucene/lucene-core/8.x/lucene-core-8.x.jar
// class-path: /usr/share/maven-repo/org/apache/lucene/lucene-queryparser/8.x/lucene-queryparser-8.x.jar
// slow
// own-process
// rounds: 15
import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.IntPoint;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.queryparser.classic.ParseException;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;

/** Indexes documents into mapped files, with merges on other threads, and searches them. */
public class Lucene {
    public static void main(String[] arguments) throws IOException, ParseException {
        try (Directory directory = new MMapDirectory(Path.of("index"))) {
            index(directory);
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                System.out.println(reader.numDocs() + " documents");
                search(new IndexSearcher(reader));
            }
        }
    }

    private static void index(Directory directory) throws IOException {
        IndexWriterConfig settings = new IndexWriterConfig(new StandardAnalyzer()).setOpenMode(IndexWriterConfig.OpenMode.CREATE)
                .setMaxBufferedDocs(100).setMergePolicy(new LogDocMergePolicy());
        Words words = new Words(2);
        try (IndexWriter writer = new IndexWriter(directory, settings)) {
            for (int id = 0; id < 1500; id++) {
                Document document = new Document();
                document.add(new StringField("id", "d" + id, Field.Store.YES));
                document.add(new IntPoint("year", 1900 + id % 120));
                document.add(new TextField("body", words.sentence(20 + id % 60), Field.Store.YES));
                writer.addDocument(document);
            }
            writer.deleteDocuments(IntPoint.newRangeQuery("year", 1914, 1918));
            writer.forceMerge(1);
        }
    }

    private static void search(IndexSearcher searcher) throws IOException, ParseException {
        QueryParser parser = new QueryParser("body", new StandardAnalyzer());
        Words words = new Words(3);
        for (int round = 0; round < 10; round++) {
            for (String form : new String[] {"%s %s", "+%s -%s", "\"%s %s\"~20", "%s* AND %s", "%s~1 %s^3", "[%s TO %s]"}) {
                Query query = parser.parse(form.formatted(words.word(), words.word()));
                System.out.print(query + ": " + searcher.count(query));
                for (ScoreDoc hit : searcher.search(query, 3).scoreDocs) {
                    System.out.print(" " + searcher.doc(hit.doc).get("id") + "=" + hit.score);
                }
                System.out.println();
            }
        }
    }
}
