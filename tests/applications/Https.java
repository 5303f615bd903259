// javac: --add-exports java.base/sun.security.tools.keytool=ALL-UNNAMED --add-exports java.base/sun.security.x509=ALL-UNNAMED
// javac: -XDignore.symbol.file
// options: --add-exports java.base/sun.security.tools.keytool=ALL-UNNAMED --add-exports java.base/sun.security.x509=ALL-UNNAMED
// slow
// own-process
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import sun.security.tools.keytool.CertAndKeyGen;
import sun.security.x509.X500Name;

/** The JDK's HTTP server and both of its clients talk over TLS on the loopback interface. */
public class Https {
    public static void main(String[] arguments) throws Exception {
        SSLContext tls = selfSigned();
        HttpsServer server = HttpsServer.create(new InetSocketAddress("localhost", 0), 0);
        ExecutorService workers = Executors.newFixedThreadPool(3);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.setExecutor(workers);
        server.createContext("/shout", Https::shout);
        server.start();
        try {
            URI uri = URI.create("https://localhost:" + server.getAddress().getPort() + "/shout");
            postTogether(uri, tls);
            HttpsURLConnection connection = (HttpsURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
            connection.setSSLSocketFactory(tls.getSocketFactory());
            try (InputStream body = connection.getInputStream()) {
                System.out.println(connection.getCipherSuite() + " " + new String(body.readAllBytes(), StandardCharsets.UTF_8));
            }
        } finally {
            server.stop(0);
            workers.shutdown();
        }
    }

    private static SSLContext selfSigned() throws Exception {
        CertAndKeyGen generator = new CertAndKeyGen("EC", "SHA256withECDSA");
        generator.generate(256);
        char[] password = "test".toCharArray();
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        Certificate certificate = generator.getSelfCertificate(new X500Name("CN=localhost"), 3600);
        store.setKeyEntry("server", generator.getPrivateKey(), password, new Certificate[] {certificate});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static void shout(HttpExchange exchange) throws IOException {
        try (exchange) {
            String text = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write((exchange.getRequestMethod() + text.toUpperCase(Locale.ROOT)).getBytes(StandardCharsets.UTF_8));
        }
    }

    private static void postTogether(URI uri, SSLContext tls) throws Exception {
        HttpClient client = HttpClient.newBuilder().sslContext(tls).proxy(HttpClient.Builder.NO_PROXY).build();
        Words words = new Words(6);
        for (int round = 0; round < 4; round++) {
            var answers = IntStream.of(1, 100, 5000)
                    .mapToObj(length -> HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.ofString(words.sentence(length))).build())
                    .map(request -> client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())).toList();
            for (var answer : answers) {
                HttpResponse<byte[]> response = answer.get();
                System.out.println(response.statusCode() + " " + response.sslSession().orElseThrow().getProtocol() + " "
                        + new Digest().add(response.body()).finish());
            }
        }
    }
}
