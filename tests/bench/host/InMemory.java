import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.FutureTask;

/** Small transfers, mapped files and loopback sockets: what the kernel answers mostly by itself. */
public class InMemory {
    private static final int SIZE = 16 << 20;

    interface Work {
        void run() throws Exception;
    }

    private static void time(String name, Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        System.out.println("result " + name + " " + (System.nanoTime() - start) / 1000 + " us");
    }

    private static void append(Path path) throws IOException {
        byte[] record = new byte[512];
        try (FileOutputStream output = new FileOutputStream(path.toFile())) {
            for (int i = 0; i < SIZE / record.length; i++)
                output.write(record);
        }
    }

    private static void update(Path path) throws IOException {
        byte[] page = new byte[4096];
        Random random = new Random(1);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            for (int i = 0; i < 4000; i++) {
                file.seek(random.nextInt(SIZE / page.length) * page.length);
                if (i % 4 == 0)
                    file.write(page);
                else
                    file.readFully(page);
            }
        }
    }

    private static void map(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            for (int i = 0; i < SIZE; i += 4096)
                buffer.put(i, (byte) (buffer.get(i) + 1));
            buffer.force();
        }
    }

    private static void examine(Path path) {
        for (int i = 0; i < 5000; i++)
            path.toFile().length();
    }

    private static void exchange(Socket socket, int size, int rounds, boolean startsWriting) throws IOException {
        byte[] message = new byte[size];
        for (int i = 0; i < 2 * rounds; i++) {
            if (i % 2 == 0 == startsWriting)
                socket.getOutputStream().write(message);
            else
                socket.getInputStream().readNBytes(message, 0, size);
        }
    }

    private static void echo(int size, int rounds) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket server = listener.accept()) {
            FutureTask<Void> answers = new FutureTask<>(() -> {
                exchange(server, size, rounds, false);
                return null;
            });
            new Thread(answers).start();
            exchange(client, size, rounds, true);
            answers.get();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of("records");
        time("append 512-byte records", () -> append(path));
        time("read and write random pages", () -> update(path));
        time("update a mapping", () -> map(path));
        time("ask a length", () -> examine(path));
        time("echo 5,000 bytes one by one", () -> echo(1, 5000));
        time("echo 32 MiB", () -> echo(1 << 20, 32));
    }
}
