import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Sums up output that is too long to print. */
final class Digest {
    private final MessageDigest digest;
    private long size;

    Digest() throws NoSuchAlgorithmException {
        digest = MessageDigest.getInstance("SHA-256");
    }

    Digest add(byte[] bytes) {
        digest.update(bytes);
        size += bytes.length;
        return this;
    }

    Digest add(String text) {
        return add(text.getBytes(StandardCharsets.UTF_8));
    }

    String finish() {
        return size + " bytes, SHA-256 " + HexFormat.of().formatHex(digest.digest());
    }
}
