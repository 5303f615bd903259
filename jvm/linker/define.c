// Deriving a class from a class file (JVMS 5.3.5). A class is built in an arena of its own, which joins the
// loader's only if all goes well, so that failed attempts leave nothing behind.
#include "jvm/linker/load.h"

#include "jvm/classfile/names.h"
#include "jvm/classfile/parser.h"
#include "jvm/heap/fatal.h"
#include "jvm/linker/class_log.h"
#include "jvm/linker/class_space.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/layout.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/module.h"
#include "jvm/linker/name_space.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/supertypes.h"
#include "jvm/options/options.h"

#include <string.h>

typedef struct {
    const ClassDefinition *definition;
    Loader *loader;
    Class *class;
    Arena arena;
    KnownRow row;
} Draft;

static bool is_jdks_own(const Loader *host, const ClassDefinition *definition) {
    if (host == &boot_loader || definition->origin == ORIGIN_JVM)
        return definition->origin != ORIGIN_BOOT_PATH;
    // The platform and application loaders read their share of the run-time image in Java.
    return host->is_permanent && definition->source &&
           strncmp(definition->source, "jrt:/", strlen("jrt:/")) == 0;
}

static bool needs_verification(const Draft *draft) {
    const Loader *host = draft->loader->host;
    if (is_jdks_own(host, draft->definition))
        return options.verify_local;
    if (host == &boot_loader)
        return options.verify_remote;
    // Reflection's accessors break the rules on purpose.
    return options.verify_remote && ref_class(*host->object) != LOADED_CLASS(DelegatingClassLoader);
}

__attribute__((noinline)) static bool parse(JavaThread *thread, Draft *draft) {
    const ClassDefinition *definition = draft->definition;
    SCOPED_SYMBOL name = NULL;
    if (definition->name && !(name = or_out_of_memory(thread, symbol_from(definition->name))))
        return false;
    if (name && draft->loader == &boot_loader && !definition->is_hidden)
        draft->row = well_known_row(name);
    ClassSource source = {
        .bytes = definition->bytes,
        .name = name,
        .is_trusted = !needs_verification(draft),
        .is_privileged = draft->loader->is_trusted || definition->is_privileged,
        .is_hidden = definition->is_hidden,
        .allows_preview = options.enable_preview,
        .has_lenient_names = draft->loader->is_trusted && !options.verify_local,
        .spare_field_count = well_known_injected_count(draft->row),
    };
    ClassError error;
    if (class_parse(draft->class, &draft->arena, &source, &error)) {
        draft->class->needs_verification = !source.is_trusted;
        return true;
    }
    if (!LOADED_CLASS(Throwable))
        fatal_at_start("This is not the class library of OpenJDK 17: %s", error.message);
    throw_new(thread, error.exception, "%s", error.message);
    return false;
}

__attribute__((noinline)) static bool join_package(JavaThread *thread, Class *class) {
    const char *name = class->name->text;
    if (!class->loader->is_trusted && strncmp(name, "java/", strlen("java/")) == 0) {
        THROW(thread, SecurityException,
              "Class loader (instance of): %s tried to load prohibited package name: %.*s",
              describe_loader(class->loader).text, (int)(strrchr(name, '/') - name), names_dotted(name).text);
        return false;
    }
    class->package = or_out_of_memory(thread, package_of_class_name(class->loader->host, name));
    return class->package;
}

static void prepare_methods(Class *class) {
    for (Method *method = class->methods; method < class->methods + class->method_count; method++) {
        method_set_first_entries(method);
        method->table_index = NO_TABLE_INDEX;
        if (class_is_interface(class) && !(method->access & (JVM_ACC_ABSTRACT | JVM_ACC_STATIC)))
            class->has_default_methods = true;
    }
}

static bool has_finalizer(const Class *class) {
    if (!class->super || class_is_interface(class))
        return false;
    const Method *inherited = LOADED_METHOD(Object, finalize);
    const Method *own = class_declared_method(class, inherited->name, inherited->descriptor);
    if (!own || method_is_static(own))
        return class->super->has_finalizer;
    return own->code.length != 1 || own->code.data[0] != JVM_OPC_return;
}

static void classify(Class *class, KnownRow row) {
    if (class->super) {
        class->layout = class->super->layout;
        class->strength = class->super->strength;
    }
    switch (row) {
    case KNOWN_Class: class->layout = LAYOUT_MIRROR; break;
    case KNOWN_ClassLoader: class->layout = LAYOUT_LOADER; break;
    case KNOWN_Reference: class->layout = LAYOUT_WEAK_REFERENCE; break;
    case KNOWN_SoftReference: class->strength = STRENGTH_SOFT; break;
    case KNOWN_WeakReference: class->strength = STRENGTH_WEAK; break;
    case KNOWN_FinalReference: class->strength = STRENGTH_FINAL; break;
    case KNOWN_PhantomReference: class->strength = STRENGTH_PHANTOM; break;
    default: break;
    }
    class->has_finalizer = has_finalizer(class);
}

static bool build(JavaThread *thread, Draft *draft) {
    const ClassDefinition *definition = draft->definition;
    Class *class = draft->class;
    if (!parse(thread, draft))
        return false;
    class->loader = draft->loader;
    class->type = TYPE_REFERENCE;
    class->nest_host = definition->nest_host;
    class->pool.resolved[class->this_index] = class;
    well_known_inject_fields(draft->row, class);
    prepare_methods(class);
    if (!join_package(thread, class) ||
        !succeeded_or_out_of_memory(thread, class_index_members(class, &draft->arena)) ||
        !supertypes_load(thread, class, &draft->arena))
        return false;
    classify(class, draft->row);
    if (!succeeded_or_out_of_memory(thread, layout_instance_fields(class, &draft->arena)) ||
        (class->nest_host && !loader_depend_on(thread, class->loader, class->nest_host)))
        return false;
    // linker_start gives mirrors to java.lang.Class and to the classes that come before it.
    return !LOADED_CLASS(Class) ||
           mirror_create(thread, class, definition->protection_domain, definition->class_data);
}

// Returns the class that the name stands for, which is another if that came first.
static Class *publish(JavaThread *thread, const Draft *draft) {
    if (!draft->class->is_hidden)
        return name_space_add_defined(thread, draft->class, draft->row);
    spin_lock(&linker_lock);
    loader_add_class(draft->class);
    spin_unlock(&linker_lock);
    return draft->class;
}

static Class *define_in(JavaThread *thread, Loader *loader, const ClassDefinition *definition) {
    Draft draft = {.definition = definition, .loader = loader, .row = KNOWN_COUNT};
    draft.class = or_out_of_memory(thread, class_space_allocate());
    if (!draft.class)
        return NULL;
    Class *class = build(thread, &draft) ? publish(thread, &draft) : NULL;
    if (class == draft.class) {
        arena_merge(&loader->arena, &draft.arena);
        class_log_load(class, definition->origin == ORIGIN_IMAGE ? NULL : definition->source ?: "__JVM_DefineClass__");
        return class;
    }
    mirror_discard(draft.class);
    arena_destroy(&draft.arena);
    class_space_free(draft.class);
    if (!class || definition->origin != ORIGIN_PROGRAM)
        return class;
    name_space_throw_duplicate(thread, loader, class);
    return NULL;
}

static Class *define_in_own_loader(JavaThread *thread, Loader *host, const ClassDefinition *definition) {
    Loader *loader = loader_create_hidden(thread, host);
    if (!loader)
        return NULL;
    Class *class = define_in(thread, loader, definition);
    if (!class) {
        loader_discard(loader);
        return NULL;
    }
    handle_new(thread, class_mirror(class));
    loader_allow_unloading(loader);
    return class;
}

Class *class_define(JavaThread *thread, Loader *loader, const ClassDefinition *definition) {
    // Reporting that the metaspace is full may itself need classes of the JDK.
    if (definition->origin != ORIGIN_IMAGE && !metaspace_make_room(thread, definition->bytes.length))
        return NULL;
    if (definition->is_hidden && !definition->is_strong)
        return define_in_own_loader(thread, loader->host, definition);
    return define_in(thread, loader->host, definition);
}
