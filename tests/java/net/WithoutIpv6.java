// options: -Djava.net.preferIPv4Stack=true
// ibrik-options: -Djava.net.preferIPv4Stack=false
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** The option makes the JDK on HotSpot act as on a Linux without IPv6. Ibrik must do so unasked. */
public class WithoutIpv6 {
    public static void main(String[] arguments) throws Exception {
        InetAddress loopback = InetAddress.getByName("::1");
        Show.value("literal", loopback);
        Show.value("default", InetAddress.getLoopbackAddress());
        Show.result("listen", () -> new ServerSocket(0, 1, loopback));
        Show.result("listen by channel", () -> ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0)));
        Show.result("datagrams", () -> new DatagramSocket(0, loopback));
        Show.result("family", () -> SocketChannel.open(StandardProtocolFamily.INET6));
        try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Show.result("connect", () -> new Socket(loopback, own.getLocalPort()));
            Show.result("connect by channel", () -> SocketChannel.open(new InetSocketAddress(loopback, own.getLocalPort())));
        }
    }
}
