import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;

/** UDP over loopback. */
public class Datagrams {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] arguments) throws Exception {
        try (DatagramSocket first = new DatagramSocket(ANY_PORT); DatagramSocket second = new DatagramSocket(ANY_PORT)) {
            for (int size : new int[] {3, 0, 20})
                first.send(new DatagramPacket(new byte[size], size, second.getLocalSocketAddress()));
            for (int i = 0; i < 3; i++) {
                DatagramPacket packet = new DatagramPacket(new byte[10], 10);
                second.receive(packet);
                Show.value("received", packet.getLength() + " " + packet.getSocketAddress().equals(first.getLocalSocketAddress()));
            }
            Show.effect("too long", () -> first.send(new DatagramPacket(new byte[65_508], 65_508, second.getLocalSocketAddress())));
            second.setSoTimeout(10);
            Show.effect("timeout", () -> second.receive(new DatagramPacket(new byte[1], 1)));
        }
        try (DatagramChannel channel = DatagramChannel.open().bind(ANY_PORT)) {
            try (DatagramChannel peer = DatagramChannel.open().bind(ANY_PORT)) {
                channel.connect(peer.getLocalAddress());
                channel.write(new ByteBuffer[] {ByteBuffer.allocate(2), ByteBuffer.allocate(3)});
                ByteBuffer buffer = ByteBuffer.allocate(10);
                Show.value("gathered", peer.receive(buffer).equals(channel.getLocalAddress()) + " " + buffer.position());
            }
            channel.write(ByteBuffer.allocate(1));
            Show.failure("peer gone", () -> channel.read(ByteBuffer.allocate(1)));
            channel.disconnect();
            Blocker.disturb("interrupted", () -> channel.receive(ByteBuffer.allocate(1)), Thread::interrupt);
        }
    }
}
