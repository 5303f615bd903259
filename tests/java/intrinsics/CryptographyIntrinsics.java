// options: -Xbatch
// options: -XX:UseSSE=2

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Digests, AES and Base64, with the processor's instructions and without, on input that is not aligned. */
public class CryptographyIntrinsics {
    static final Random RANDOM = new Random(4);
    static final byte[] DATA = new byte[40_003];

    /** Feeds the cipher pieces of any size. */
    static byte[] inPieces(Cipher cipher, byte[] input) throws Exception {
        byte[] output = new byte[input.length + 48];
        int written = 0, read = 0;
        for (int size; read + (size = RANDOM.nextInt(300)) < Math.min(input.length, 2000); read += size)
            written += cipher.update(input, read, size, output, written);
        return Arrays.copyOf(output, written + cipher.doFinal(input, read, input.length - read, output, written));
    }

    static void cipher(String mode, int keySize, byte[] start) throws Exception {
        SecretKeySpec key = new SecretKeySpec(DATA, 0, keySize, "AES");
        Cipher cipher = Cipher.getInstance("AES/" + mode);
        var parameters = mode.startsWith("GCM") ? new GCMParameterSpec(128, start, 0, 12)
                : mode.startsWith("ECB")        ? null
                                                : new IvParameterSpec(start);
        byte[] plain = Arrays.copyOf(DATA, keySize == 16 ? DATA.length : 1003);
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        byte[] secret = inPieces(cipher, plain), inPlace = secret.clone();
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        Show.value(mode + " " + keySize, Arrays.hashCode(secret) + " " + Arrays.equals(inPieces(cipher, secret), plain));
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        int size = cipher.doFinal(inPlace, 0, inPlace.length, inPlace);
        Show.value("in place", Arrays.equals(inPlace, 0, size, plain, 0, plain.length));
    }

    static void base64(Base64.Encoder encoder, Base64.Decoder decoder) {
        int hash = Arrays.hashCode(decoder.decode(encoder.encode(DATA)));
        for (int size = 0; size < 256; size++) {
            byte[] text = encoder.encode(Arrays.copyOfRange(DATA, size, size + size % 100));
            hash = hash * 31 + Arrays.hashCode(text) + decoder.decode(ByteBuffer.wrap(text)).hashCode();
            if (text.length > 0)
                text[RANDOM.nextInt(text.length)] = (byte) size;
            try {
                hash = hash * 31 + Arrays.hashCode(decoder.decode(text));
            } catch (IllegalArgumentException exception) {
                hash = hash * 31 + exception.getMessage().hashCode();
            }
        }
        Show.value("Base64", hash);
    }

    public static void main(String[] arguments) throws Exception {
        RANDOM.nextBytes(DATA);
        for (String name : new String[] {"MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            digest.update(DATA, 3, 400);
            Show.value(name, HexFormat.of().formatHex(digest.digest()));
        }
        for (int keySize = 16; keySize <= 32; keySize += 8)
            for (String mode : new String[] {"ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding"})
                cipher(mode, keySize, Arrays.copyOf(DATA, 16));
        cipher("CTR/NoPadding", 32, HexFormat.of().parseHex("00000000000000ffffffffffffffffe0")); // it carries
        base64(Base64.getEncoder(), Base64.getDecoder());
        base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
        base64(Base64.getMimeEncoder(), Base64.getMimeDecoder());
    }
}
