import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Digests and AES, on input that is not aligned. */
public class CryptographyIntrinsics {
    public static void main(String[] arguments) throws Exception {
        byte[] data = new byte[403];
        new Random(4).nextBytes(data);
        for (String name : new String[] {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            digest.update(data, 3, 400);
            Show.value(name, HexFormat.of().formatHex(digest.digest()));
        }
        for (int keySize = 16; keySize <= 32; keySize += 8) {
            SecretKeySpec key = new SecretKeySpec(data, 0, keySize, "AES");
            Cipher blocks = Cipher.getInstance("AES/ECB/NoPadding"), stream = Cipher.getInstance("AES/GCM/NoPadding");
            for (int mode : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
                blocks.init(mode, key);
                Show.value("AES " + keySize, Arrays.hashCode(blocks.doFinal(data, 3, 400)));
            }
            stream.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, data, 0, 12));
            Show.value("GCM " + keySize, Arrays.hashCode(stream.doFinal(data)));
        }
    }
}
