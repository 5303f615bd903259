import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Arrays;

/** java.io on files and devices. */
public class FileStreams {
    public static void main(String[] arguments) throws Exception {
        Places.inEach(directory -> {
            streams(new File(directory.toFile(), "text"));
            growing(new File(directory.toFile(), "growing"));
            randomAccess(new File(directory.toFile(), "random"));
            nameless(new File(directory.toFile(), "nameless"));
            names(directory.toFile());
        });
        devices();
    }

    private static void streams(File file) throws IOException {
        try (FileOutputStream first = new FileOutputStream(file, true);
                FileOutputStream second = new FileOutputStream(file, true)) {
            for (int i = 0; i < 3; i++) {
                first.write('a' + i);
                second.write('0' + i);
            }
            Show.value("length while open", file.length());
            first.getFD().sync();
        }
        try (FileInputStream input = new FileInputStream(file)) {
            Show.value("skipped, available", input.skip(2) + " " + input.available());
            Show.value("deleted while open", file.delete());
            Show.value("rest", new String(input.readAllBytes()));
            Show.value("at the end", input.read());
        }
        Places.show("missing", () -> new FileInputStream(file));
        Places.show("directory", () -> new FileOutputStream(file.getParentFile()));
        Places.show("missing parent", () -> new FileOutputStream(new File(file, "child")));
        Places.show("long name", () -> new FileInputStream(new File(file.getParent(), "x".repeat(300))));
    }

    /** Small writes are sent on in the background, which may happen while the length is being asked for. */
    private static void growing(File file) throws IOException {
        int wrong = 0;
        try (FileOutputStream output = new FileOutputStream(file)) {
            for (int length = 1; length <= 1500; length++) {
                output.write(length);
                wrong += file.length() == length ? 0 : 1;
            }
        }
        Show.value("wrong lengths", wrong + " " + file.delete());
    }

    private static void randomAccess(File name) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(name, "rwd")) {
            file.seek(100_000);
            file.writeLong(42);
            file.seek(99_996);
            Show.value("across a hole", file.readLong() + " " + file.length());
            file.setLength(100_004);
            file.setLength(100_008);
            file.seek(100_000);
            Show.value("cut and grown", file.readLong());
            new FileOutputStream(name).close();
            Show.value("truncated elsewhere", file.length() + " " + file.read());
        }
        try (RandomAccessFile file = new RandomAccessFile(name, "r")) {
            Show.effect("write to read-only", () -> file.write(1));
        }
    }

    private static void nameless(File name) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(name, "rw")) {
            file.writeLong(-1);
            Show.value("replaced", name.delete() + " " + name.createNewFile());
            file.setLength(4);
            Show.value("lengths", file.length() + " " + file.read() + " " + name.length());
            file.setLength(12);
            file.seek(0);
            Show.value("grown again", file.readLong() + " " + file.readInt() + " " + name.length());
        }
    }

    private static void names(File directory) throws IOException {
        File deep = new File(directory, "a/b/c");
        File file = new File(deep, "file");
        Show.value("made", deep.mkdirs() + " " + deep.mkdir() + " " + file.createNewFile() + " " + file.createNewFile());
        Places.show("canonical", () -> new File(directory, "a/./b/../b/c/absent/../file").getCanonicalPath());
        Show.value("time", file.setLastModified(1_234_567_890_123L) + " " + file.lastModified());
        Show.value("executable", file.canExecute() + " " + file.setExecutable(true) + " " + file.canExecute());
        Show.value("renamed", new File(directory, "a/b").renameTo(new File(directory, "moved")));
        Show.value("exists", file.exists() + " " + new File(directory, "moved/c/file").isFile());
        Show.value("not empty", new File(directory, "moved").delete());
        Show.value("list", Show.sorted(directory.list()));
        Show.value("space", directory.getTotalSpace() > 0 && directory.getUsableSpace() > 0);
    }

    private static void devices() throws IOException {
        try (FileInputStream zero = new FileInputStream("/dev/zero");
                FileInputStream random = new FileInputStream("/dev/urandom");
                FileInputStream empty = new FileInputStream("/dev/null");
                FileOutputStream sink = new FileOutputStream("/dev/null");
                FileOutputStream full = new FileOutputStream("/dev/full")) {
            Show.value("zero", zero.readNBytes(3));
            Show.value("random repeats", Arrays.equals(random.readNBytes(16), random.readNBytes(16)));
            Show.value("null", empty.read() + " " + empty.available());
            Show.effect("sink", () -> sink.write(1));
            Show.effect("full", () -> full.write(1));
        }
    }
}
