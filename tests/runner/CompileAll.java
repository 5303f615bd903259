import java.io.IOException;

/** Compiles every program under the given folders with all warnings on, for {@code make lint}. */
final class CompileAll {
    private CompileAll() {}

    public static void main(String[] folders) {
        int status = 0;
        for (String folder : folders) {
            for (Program program : Program.findIn(folder)) {
                try {
                    program.compile();
                } catch (IOException e) {
                    System.err.print(e.getMessage());
                    status = 1;
                }
            }
        }
        System.exit(status);
    }
}
