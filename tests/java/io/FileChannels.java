import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Mapped files, transfers, locks and interruption. */
public class FileChannels {
    private static final int SIZE = 200_000;

    public static void main(String[] arguments) throws Exception {
        Places.inEach(directory -> {
            Path file = directory.resolve("file");
            try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
                mapping(channel, file);
                transfers(channel, directory.resolve("copy"));
                locks(channel);
                Thread.currentThread().interrupt();
                Show.effect("interrupted", channel::size);
                Show.value("after", Thread.interrupted() + " " + channel.isOpen());
            }
            try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(file, READ, WRITE)) {
                Show.value("asynchronous", channel.write(ByteBuffer.allocate(5), SIZE).get() + " " + channel.size());
            }
        });
    }

    private static void mapping(FileChannel channel, Path file) throws IOException {
        MappedByteBuffer whole = channel.map(MapMode.READ_WRITE, 0, SIZE);
        MappedByteBuffer part = channel.map(MapMode.READ_ONLY, 65_530, 100);
        for (int i = 0; i < SIZE; i += 1000)
            whole.putInt(i, i);
        whole.putLong(65_532, -2);
        Show.value("through another mapping", part.getLong(2));
        Show.value("through a read", Arrays.hashCode(Files.readAllBytes(file)));
        channel.write(ByteBuffer.wrap(new byte[] {7}), 65_530);
        Show.value("after a write", part.get(0));

        MappedByteBuffer copy = channel.map(MapMode.PRIVATE, 0, SIZE);
        copy.putInt(1000, -1);
        Show.value("private", copy.getInt(1000) + " " + copy.getInt(2000) + " " + whole.getInt(1000));
        channel.read(whole.slice(150_000, 8), 65_532);
        Show.value("read into a mapping", whole.force().load().getLong(150_000));
    }

    private static void transfers(FileChannel channel, Path copy) throws IOException {
        try (FileChannel target = FileChannel.open(copy, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
            Show.value("to", channel.transferTo(1000, SIZE, target) + " " + target.position());
            Show.value("from", target.transferFrom(channel.position(3000), 4, 4));
            target.write(new ByteBuffer[] {ByteBuffer.wrap(new byte[] {1, 2}), ByteBuffer.wrap(new byte[] {3})});
            ByteBuffer[] parts = {ByteBuffer.allocate(4), ByteBuffer.allocate(4)};
            Show.value("scattered", target.position(0).read(parts) + " " + parts[0].getInt(0) + " " + parts[1].getInt(0));
            Show.value("sizes", target.size() + " " + target.truncate(2).size() + " " + target.position());
            target.force(true);
        }
        Show.value("deleted on close", Files.notExists(copy));
    }

    private static void locks(FileChannel channel) throws IOException {
        try (FileLock lock = channel.lock(0, 10, false)) {
            Show.value("locked", lock.isValid() + " " + channel.tryLock(10, 10, true).isShared());
            Show.effect("overlapping", () -> channel.tryLock(5, 1, true));
        }
    }
}
