import java.io.IOException;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Sockets and selectors, between ends that the program itself opens on the loopback interface. */
public class Networking {
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();

    private static long connect(int count) throws IOException {
        long sum = 0;
        try (ServerSocket listener = new ServerSocket(0, 1, HERE)) {
            for (int i = 0; i < count; i++) {
                try (Socket client = new Socket(HERE, listener.getLocalPort()); Socket server = listener.accept()) {
                    client.getOutputStream().write(i);
                    sum += server.getInputStream().read();
                }
            }
        }
        return sum;
    }

    private interface Conversation {
        void run(Socket socket, boolean isClient) throws IOException;
    }

    private static long converse(Conversation conversation) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, HERE); Socket client = new Socket(HERE, listener.getLocalPort());
                Socket server = listener.accept()) {
            Feature.inThreads(2, side -> conversation.run(side == 0 ? client : server, side == 0));
        }
        return 0;
    }

    private static long echo(int count) throws Exception {
        return converse((socket, isClient) -> {
            for (int i = 0; i < 2 * count; i++) {
                if (i % 2 == 0 == isClient)
                    socket.getOutputStream().write(i);
                else
                    socket.getInputStream().read();
            }
        });
    }

    private static long stream(int blocks) throws Exception {
        return converse((socket, isClient) -> {
            byte[] block = new byte[16 << 10];
            for (int i = 0; isClient && i < blocks; i++)
                socket.getOutputStream().write(block);
            socket.shutdownOutput();
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        });
    }

    /** One connection at a time has something to read. */
    private static long select(int connections) throws IOException {
        List<SocketChannel> ends = new ArrayList<>();
        long sum = 0;
        try (Selector selector = Selector.open();
                ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(HERE, 0))) {
            for (int i = 0; i < connections; i++) {
                ends.add(SocketChannel.open(listener.getLocalAddress()));
                ends.add(listener.accept());
                ends.get(2 * i + 1).configureBlocking(false).register(selector, SelectionKey.OP_READ);
            }
            ByteBuffer buffer = ByteBuffer.allocateDirect(8);
            for (int i = 0; i < 20 * connections; i++) {
                ends.get(i % connections * 2).write(buffer.clear());
                selector.select();
                for (SelectionKey key : selector.selectedKeys())
                    sum += ((SocketChannel) key.channel()).read(buffer.clear());
                selector.selectedKeys().clear();
            }
        }
        for (SocketChannel end : ends)
            end.close();
        return sum;
    }

    /** Each write offers all that is left, of which the socket takes a part. */
    private static long gather(int parts) throws IOException {
        ByteBuffer block = ByteBuffer.allocateDirect(256 << 10);
        ByteBuffer[] unsent = Stream.generate(block::duplicate).limit(parts).toArray(ByteBuffer[]::new);
        long received = 0;
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(HERE, 0));
                SocketChannel client = SocketChannel.open(listener.getLocalAddress()); SocketChannel server = listener.accept()) {
            client.configureBlocking(false);
            for (long sent = 0; received < (long) parts * block.capacity();) {
                for (sent += client.write(unsent); received < sent;)
                    received += server.read(block.clear());
            }
        }
        return received;
    }

    private static long datagrams(int count) throws IOException {
        long sum = 0;
        try (DatagramSocket sender = new DatagramSocket(0, HERE); DatagramSocket receiver = new DatagramSocket(0, HERE)) {
            DatagramPacket sent = new DatagramPacket(new byte[200], 200, receiver.getLocalSocketAddress());
            DatagramPacket received = new DatagramPacket(new byte[200], 200);
            for (int i = 0; i < count; i++) {
                sender.send(sent);
                receiver.receive(received);
                sum += received.getLength();
            }
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        Feature.time("connect", 200, Networking::connect);
        Feature.time("echo bytes", 1000, Networking::echo);
        Feature.time("stream", 1000, Networking::stream);
        Feature.time("select among connections", 150, Networking::select);
        Feature.time("gathering writes", 60, Networking::gather);
        Feature.time("datagrams", 2000, Networking::datagrams);
    }
}
