import java.math.BigInteger;
import java.nio.file.spi.FileSystemProvider;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.ServiceLoader;
import java.util.random.RandomGeneratorFactory;
import java.util.spi.ToolProvider;

/** Providers are found in the boot, platform and application loaders. */
public class Services {
    public static void main(String[] arguments) throws Exception {
        Show.value("file systems", Show.sorted(FileSystemProvider.installedProviders().stream()
                                                   .map(FileSystemProvider::getScheme).toArray()));
        Show.value("tools", Show.sorted(ServiceLoader.load(ToolProvider.class).stream()
                                            .map(provider -> provider.type().getName()).toArray()));
        Show.value("random", RandomGeneratorFactory.of("L64X128MixRandom").create(1).nextLong());
        byte[] number = BigInteger.valueOf(3).pow(2000).modPow(BigInteger.TEN, BigInteger.ONE.shiftLeft(521).subtract(BigInteger.ONE)).toByteArray();
        Show.value("digest", HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(number)));
    }
}
