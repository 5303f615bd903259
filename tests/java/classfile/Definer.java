/** A class loader for classes that a test makes. */
final class Definer extends ClassLoader {
    Definer() {
        super(Definer.class.getClassLoader());
    }

    Class<?> define(String name, byte[] file) {
        return defineClass(name, file, 0, file.length);
    }

    /** Defines, verifies and initializes the class. */
    static Class<?> initialize(String name, byte[] file) throws ClassNotFoundException {
        Definer definer = new Definer();
        return Class.forName(definer.define(name, file).getName(), true, definer);
    }

    static String firstLine(Throwable failure) {
        return failure.toString().lines().findFirst().orElseThrow();
    }
}
