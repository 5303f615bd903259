import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.zip.CRC32;

/**
 * Boot STATUS: what each of `make boots` runs. Threads pass data through the heap, a file and a socket. That is
 * repeated until it has cost no page, as it must once the caches are full.
 */
public class Boot {
    private static final int THREADS = 8;
    private static final int MOST_REPETITIONS = 40;
    private static final int SIZE = 24 << 10;

    public static void main(String[] arguments) throws Exception {
        List<Long> sums = work();
        System.out.println(sums);
        System.out.println(Runtime.getRuntime().availableProcessors() + " cores");
        System.out.println(comesToRest(sums) ? "no page lost" : "LEAK");
        System.exit(Integer.parseInt(arguments[0]));
    }

    private static boolean comesToRest(List<Long> sums) throws Exception {
        long highest = 0;
        for (int i = 0; i < MOST_REPETITIONS; i++) {
            System.gc();
            long used = Gauge.usedMemory();
            System.err.println(used / 4096 + " pages in use");
            if (used <= highest) {
                return true;
            }
            highest = used;
            if (!work().equals(sums)) {
                throw new AssertionError("the sums have changed");
            }
        }
        return false;
    }

    private static List<Long> work() throws Exception {
        List<FutureTask<Long>> tasks = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int seed = 0; seed < THREADS; seed++) {
            tasks.add(new FutureTask<>(new Errand(seed)));
            threads.add(new Thread(tasks.get(seed)));
        }
        threads.forEach(Thread::start);
        List<Long> sums = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            threads.get(i).join();
            sums.add(tasks.get(i).get());
        }
        return sums;
    }

    private record Errand(int seed) implements Callable<Long> {
        @Override
        public Long call() throws IOException {
            byte[] data = new byte[SIZE];
            new Random(seed).nextBytes(data);
            for (int i = 0; i < 200; i++) {
                data = data.clone();
            }
            CRC32 sum = new CRC32();
            sum.update(throughSocket(throughFile(ByteBuffer.wrap(data))));
            return sum.getValue();
        }

        /** In turn on the host and in the machine's memory. */
        private ByteBuffer throughFile(ByteBuffer data) throws IOException {
            Path file = Path.of(seed % 2 == 0 ? "." : "/tmp", "ibrik-boot-" + ProcessHandle.current().pid() + "-" + seed);
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                channel.write(data);
            }
            ByteBuffer read = ByteBuffer.wrap(Files.readAllBytes(file));
            Files.delete(file);
            return read;
        }

        private static ByteBuffer throughSocket(ByteBuffer data) throws IOException {
            try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                    SocketChannel sender = SocketChannel.open(server.getLocalAddress());
                    SocketChannel receiver = server.accept()) {
                sender.write(data);
                return ByteBuffer.wrap(receiver.socket().getInputStream().readNBytes(SIZE));
            }
        }
    }
}
