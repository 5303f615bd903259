import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.FutureTask;

/** Blocking TCP over loopback. */
public class Sockets {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private interface Conversation {
        void run(Socket client, Socket server) throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        Show.value("localhost", InetAddress.getByName("localhost") + " " + InetAddress.getByName("127.0.0.1").getHostName());
        NetworkInterface device = NetworkInterface.getByInetAddress(LOOPBACK);
        Show.value("interface", device.getName() + " " + device.isLoopback() + " " + device.isUp() + " " + device.getHardwareAddress());
        converse(Sockets::bulk);
        converse(Sockets::options);
        converse(Sockets::reset);
        converse(Sockets::closing);
        listening();
    }

    private static void converse(Conversation conversation) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
                Socket client = new Socket(LOOPBACK, listener.getLocalPort());
                Socket server = listener.accept()) {
            conversation.run(client, server);
        }
    }

    private static void bulk(Socket client, Socket server) throws Exception {
        Show.value("addresses agree", client.getLocalSocketAddress().equals(server.getRemoteSocketAddress()));
        client.setSendBufferSize(8192);
        byte[] bytes = new byte[600_000];
        new Random(1).nextBytes(bytes);
        FutureTask<byte[]> reader = new FutureTask<>(server.getInputStream()::readAllBytes);
        new Thread(reader).start();
        client.getOutputStream().write(bytes);
        client.shutdownOutput();
        Show.value("arrived", Arrays.equals(bytes, reader.get()));
        server.getOutputStream().write(new byte[] {1, 2, 3});
        InputStream input = client.getInputStream();
        Show.value("half closed", input.read() + " " + input.available());
    }

    private static void options(Socket client, Socket server) throws IOException {
        client.setTcpNoDelay(true);
        client.setReceiveBufferSize(30_000);
        client.setSoLinger(true, 5);
        Show.value("options", client.getTcpNoDelay() + " " + client.getKeepAlive() + " " + client.getReceiveBufferSize() + " " + client.getSoLinger());
        server.setSoTimeout(10);
        Show.result("timeout", server.getInputStream()::read);
        server.setSoTimeout(0);
        server.setOOBInline(true);
        client.sendUrgentData(9);
        Show.result("urgent", server.getInputStream()::read);
    }

    private static void reset(Socket client, Socket server) throws IOException {
        server.setSoLinger(true, 0);
        server.close();
        Show.result("read after reset", client.getInputStream()::read);
        Show.effect("write after reset", () -> client.getOutputStream().write(1));
    }

    private static void closing(Socket client, Socket server) throws Exception {
        InputStream input = client.getInputStream();
        Blocker.disturb("closed while reading", input::read, reader -> client.close());
        Show.result("end", server.getInputStream()::read);
        Show.effect("writes to a closed peer", () -> {
            while (true)
                server.getOutputStream().write(1);
        });
    }

    private static void listening() throws Exception {
        ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
        Show.result("same port", () -> new ServerSocket(listener.getLocalPort(), 1, LOOPBACK));
        Blocker.disturb("closed while accepting", listener::accept, acceptor -> listener.close());
        try (Socket bound = new Socket(); Socket client = new Socket()) {
            bound.bind(new InetSocketAddress(LOOPBACK, 0));
            Show.effect("nobody listens", () -> client.connect(bound.getLocalSocketAddress(), 60_000));
        }
    }
}
