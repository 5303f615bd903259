import java.io.FileDescriptor;
import java.io.FileInputStream;

// stdin: skipped, then read
// expect: 9 then read
/** Standard input can be skipped as a file can, whatever it is on the host. */
public class StandardInput {
    public static void main(String[] arguments) throws Exception {
        FileInputStream input = new FileInputStream(FileDescriptor.in);
        System.out.print(input.skip(9) + " " + new String(input.readAllBytes()));
    }
}
