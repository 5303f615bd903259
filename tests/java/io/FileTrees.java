import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.stream.Stream;

/** java.nio.file: links, moves, attributes, directory streams and watching. */
public class FileTrees {
    public static void main(String[] arguments) throws Exception {
        Places.inEach(directory -> {
            Path file = Files.writeString(directory.resolve("file"), "contents");
            Path folder = Files.createDirectories(directory.resolve("folder/inner")).getParent();
            links(file, folder);
            moves(file, folder);
            attributes(file);
            directories(directory, folder);
            watching(Files.createDirectory(directory.resolve("watched")));
        });
        Path temporary = Files.writeString(Files.createTempFile("moving", null), "across file systems");
        Path moved = Files.move(temporary, Path.of("moved"));
        Show.value("moved", Files.readString(moved) + " " + Files.exists(temporary));
        Files.delete(moved);
    }

    private static void links(Path file, Path folder) throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("../file"));
        Show.value("link", Files.readSymbolicLink(link) + " " + Files.readString(link));
        Places.show("real path", link::toRealPath);
        Places.show("not a link", () -> Files.readSymbolicLink(file));
        Places.show("not followed", () -> Files.newInputStream(link, NOFOLLOW_LINKS));

        Path dangling = Files.createSymbolicLink(folder.resolve("dangling"), Path.of("target"));
        Show.value("dangling", Files.exists(dangling) + " " + Files.exists(dangling, NOFOLLOW_LINKS));
        Places.show("created exclusively", () -> Files.createFile(dangling));
        Files.writeString(dangling, "through");
        Show.value("created through", Files.readString(folder.resolve("target")));

        Path loop = Files.createSymbolicLink(folder.resolve("loop"), Path.of("loop"));
        Places.show("loop", () -> Files.size(loop));
        Files.delete(loop);
        Files.createSymbolicLink(loop, Path.of("inner"));
        Places.show("replaced link", () -> loop.resolve("..").toRealPath());

        Path hard = Files.createLink(folder.resolve("hard"), file);
        Files.writeString(hard, "new contents");
        Show.value("hard", Files.size(file) + " " + Files.isSameFile(file, hard) + " " + Files.getAttribute(file, "unix:nlink"));
    }

    private static void moves(Path file, Path folder) throws IOException {
        Path copy = Files.copy(file, folder.resolve("copy"), StandardCopyOption.COPY_ATTRIBUTES);
        Show.value("mismatch", Files.mismatch(file, copy));
        Places.show("copy again", () -> Files.copy(file, copy));
        Places.show("atomic", () -> Files.move(copy, folder.resolve("target"), StandardCopyOption.ATOMIC_MOVE));
        Places.show("into itself", () -> Files.move(folder, folder.resolve("inner/self")));
        Places.show("onto a directory", () -> Files.move(file, folder, StandardCopyOption.ATOMIC_MOVE));
        Places.attempt("delete full", () -> Files.delete(folder));
        Places.attempt("delete missing", () -> Files.delete(copy));
        Places.show("below a file", () -> Files.createDirectory(file.resolve("below")));
    }

    private static void attributes(Path file) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
        Files.setLastModifiedTime(file, FileTime.from(Instant.ofEpochSecond(1_000_000_000, 123_456_789)));
        PosixFileAttributes attributes = Files.readAttributes(file, PosixFileAttributes.class);
        Show.value("attributes", PosixFilePermissions.toString(attributes.permissions()) + " " + attributes.lastModifiedTime());
        Show.value("owner", attributes.owner().getName().equals(System.getProperty("user.name")));
        Files.getFileAttributeView(file, PosixFileAttributeView.class).setGroup(attributes.group());
        Show.value("access", Files.isReadable(file) + " " + Files.isWritable(file) + " " + Files.isExecutable(file));
        Show.value("store", Files.getFileStore(file).isReadOnly() + " " + (Files.getFileStore(file).getTotalSpace() > 0));
        Places.show("no such user", () -> file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("no such"));

        Path link = file.resolveSibling("folder/link");
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(FileTime.fromMillis(5000), null, null);
        Show.value("times", Files.getLastModifiedTime(link, NOFOLLOW_LINKS) + " " + Files.getLastModifiedTime(link));
    }

    private static void directories(Path directory, Path folder) throws IOException {
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            SecureDirectoryStream<Path> secure = (SecureDirectoryStream<Path>) stream;
            secure.move(Path.of("hard"), secure, Path.of("inner/hard"));
            secure.deleteFile(Path.of("dangling"));
            Show.value("relative", secure.getFileAttributeView(Path.of("target"), BasicFileAttributeView.class).readAttributes().size());
        }
        try (Stream<Path> paths = Files.walk(directory)) {
            Show.value("tree", Show.sorted(paths.map(directory::relativize).toArray()));
        }
        Places.show("list a file", () -> Files.list(directory.resolve("file")));
    }

    private static void watching(Path directory) throws Exception {
        try (WatchService service = directory.getFileSystem().newWatchService()) {
            directory.register(service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_DELETE);
            Files.delete(Files.move(Files.createFile(directory.resolve("old")), directory.resolve("new")));
            for (int seen = 0; seen < 4; ) {
                WatchKey key = service.take();
                for (WatchEvent<?> event : key.pollEvents())
                    Show.value("event " + seen++, event.kind() + " " + event.context());
                key.reset();
            }
        }
    }
}
