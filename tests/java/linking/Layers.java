// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// options: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import jdk.internal.org.objectweb.asm.Type;

/** Readability and exports between modules that are defined at run time. */
public class Layers {
    final DraftLoader loader = new DraftLoader("layer", Draft.ofClass("library/Open"), Draft.ofClass("internal/Closed"), Draft.ofClass("loose/Unnamed"));
    int probes;

    static ModuleFinder finder(ModuleDescriptor descriptor) {
        ModuleReference reference = new ModuleReference(descriptor, null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        };
        return new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return name.equals(descriptor.name()) ? Optional.of(reference) : Optional.empty();
            }

            @Override
            public Set<ModuleReference> findAll() {
                return Set.of(reference);
            }
        };
    }

    ModuleLayer.Controller define(ModuleDescriptor.Builder builder) {
        ModuleDescriptor descriptor = builder.build();
        ModuleLayer boot = ModuleLayer.boot();
        Configuration configuration = boot.configuration().resolve(finder(descriptor), ModuleFinder.of(), Set.of(descriptor.name()));
        return ModuleLayer.defineModules(configuration, List.of(boot), name -> loader);
    }

    /** From a fresh class, since a failure is remembered. */
    void probe(String fromPackage, String target) {
        String name = fromPackage + "/Probe" + probes++;
        loader.add(Draft.ofClass(name).run(code -> code.visitLdcInsn(Type.getObjectType(target))));
        DraftLoader.show(fromPackage + " to " + target, () -> loader.run(name.replace('/', '.')));
    }

    void run() throws Exception {
        var libraryLayer = define(ModuleDescriptor.newModule("library").version("1.2").exports("library").packages(Set.of("internal")));
        var userLayer = define(ModuleDescriptor.newModule("user").exports("user"));
        Module library = loader.loadClass("library.Open").getModule();
        Module user = userLayer.layer().findModule("user").orElseThrow();
        probe("user", "library/Open");
        userLayer.addReads(user, library);
        probe("user", "library/Open");
        probe("user", "internal/Closed");
        libraryLayer.addExports(library, "internal", user);
        probe("user", "internal/Closed");
        probe("loose", "internal/Closed");
        libraryLayer.addOpens(library, "internal", loader.getUnnamedModule());
        probe("loose", "internal/Closed");
        probe("user", "loose/Unnamed");
        userLayer.addReads(user, loader.getUnnamedModule());
        probe("user", "loose/Unnamed");
        probe("user", "java/sql/Date");
        DraftLoader.show("cast", () -> (String) loader.loadClass("library.Open").getConstructor().newInstance());
        DraftLoader.show("same module", () -> define(ModuleDescriptor.newModule("user")));
        DraftLoader.show("same package", () -> define(ModuleDescriptor.newModule("rival").exports("internal")));
        DraftLoader.show("unnamed package", () -> define(ModuleDescriptor.newModule("rival").exports("loose")));
    }

    public static void main(String[] arguments) throws Exception {
        new Layers().run();
        for (Class<?> type : List.of(Object.class, int.class, int[].class, String[].class, java.util.logging.Level.class, java.sql.Date.class))
            Show.value(type.getName(), type.getModule() + " " + type.getPackage());
        Show.value("boot packages", List.of(Package.getPackages()).contains(String.class.getPackage()));
    }
}
