import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.concurrent.Future;

/** Selectors, pipes, asynchronous channels and Unix-domain sockets. */
public class Selectors {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] arguments) throws Exception {
        try (Selector selector = Selector.open()) {
            Show.value("timeout", selector.select(10));
            Blocker.disturb("woken", selector::select, waiter -> selector.wakeup());
            pipes(selector);
            sockets(selector);
        }
        asynchronous();
        unixDomain();
    }

    private static void await(Selector selector, String label) throws IOException {
        while (selector.select(key -> Show.value(label, key.readyOps())) == 0)
            Thread.yield();
    }

    private static void pipes(Selector selector) throws Exception {
        Pipe pipe = Pipe.open();
        pipe.sink().configureBlocking(false);
        Show.value("full pipe", pipe.sink().write(ByteBuffer.allocate(100_000)));
        pipe.sink().register(selector, SelectionKey.OP_WRITE);
        Show.value("no room", selector.selectNow());
        pipe.source().read(ByteBuffer.allocate(100_000));
        await(selector, "room");
        Blocker.disturb("interrupted", () -> pipe.source().read(ByteBuffer.allocate(1)), Thread::interrupt);
        Show.result("broken", () -> pipe.sink().write(ByteBuffer.allocate(1)));
        pipe.sink().close();
    }

    private static void sockets(Selector selector) throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
                SocketChannel client = SocketChannel.open()) {
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            Show.value("nobody yet", listener.accept());
            client.configureBlocking(false);
            client.connect(listener.getLocalAddress());
            await(selector, "acceptable");
            try (SocketChannel server = listener.accept()) {
                Show.value("connected", client.finishConnect());
                SelectionKey key = client.register(selector, SelectionKey.OP_WRITE);
                ByteBuffer block = ByteBuffer.allocateDirect(65_536);
                long sent = 0;
                for (int count; (count = client.write(block.clear())) > 0; )
                    sent += count;
                while (sent > 0)
                    sent -= server.read(block.clear());
                await(selector, "writable again");
                key.interestOps(SelectionKey.OP_READ);
                Show.value("nothing to read", selector.selectNow() + " " + client.read(block.clear()));
            }
            await(selector, "peer closed");
            Show.value("end", client.read(ByteBuffer.allocate(1)));
        }
    }

    private static void asynchronous() throws Exception {
        try (AsynchronousServerSocketChannel listener = AsynchronousServerSocketChannel.open().bind(ANY_PORT);
                AsynchronousSocketChannel client = AsynchronousSocketChannel.open()) {
            Future<AsynchronousSocketChannel> accepted = listener.accept();
            client.connect(listener.getLocalAddress()).get();
            try (AsynchronousSocketChannel server = accepted.get()) {
                for (int size = 1; size <= 2; size++) {
                    Future<Integer> read = server.read(ByteBuffer.allocate(10));
                    Show.value("asynchronous", client.write(ByteBuffer.allocate(size)).get() + " " + read.get());
                }
            }
        }
    }

    private static void unixDomain() throws IOException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of("socket");
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                SocketChannel client = SocketChannel.open(address);
                SocketChannel server = listener.accept()) {
            client.write(ByteBuffer.allocate(4));
            Show.value("Unix domain", server.read(ByteBuffer.allocate(10)) + " " + client.getRemoteAddress());
            try (SocketChannel other = SocketChannel.open(UnixDomainSocketAddress.of("./socket"))) {
                Show.value("by another path", other.getRemoteAddress());
            }
        }
        Show.result("closed listener", () -> SocketChannel.open(address));
        Files.delete(address.getPath());
    }
}
