#include "jvm/linker/name_space.h"

#include "jvm/heap/fatal.h"
#include "jvm/linker/constraints.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/failure.h"

typedef struct {
    Class *holder;   // of the name; NULL if a constraint or a lack of memory kept the class out
    Class *required; // by a constraint that the class violates
} Claim;

Class *name_space_find(const Loader *loader, const Symbol *name) {
    spin_lock(&linker_lock);
    Class *class = address_map_get(&loader->name_space, name);
    spin_unlock(&linker_lock);
    return class;
}

// Under linker_lock.
static Claim claim_name(Loader *loader, Class *class) {
    Class *existing = address_map_get(&loader->name_space, class->name);
    if (existing)
        return (Claim){.holder = existing};
    Class *required = constraints_required_class(loader, class->name);
    if (required && required != class)
        return (Claim){.required = required};
    // In this order, a failure leaves no constraint bound to a class that is then thrown away.
    if (!address_map_make_room(&loader->name_space) || !constraints_note_loaded(loader, class))
        return (Claim){0};
    address_map_put(&loader->name_space, class->name, class);
    return (Claim){.holder = class};
}

__attribute__((cold, noinline)) static void throw_violation(JavaThread *thread, const Loader *loader,
                                                            const Class *class, const Class *required) {
    THROW(thread, LinkageError,
          "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name was "
          "previously loaded by %s. (%s)",
          describe_loader(loader).text, describe_kind(class), names_class(class).text,
          describe_kind(required), describe_loader(required->loader).text,
          describe_place_and_parent(required).text);
}

static Class *settle(JavaThread *thread, const Loader *loader, const Class *class, Claim claim) {
    if (!claim.required)
        return or_out_of_memory(thread, claim.holder);
    throw_violation(thread, loader, class, claim.required);
    return NULL;
}

Class *name_space_add_defined(JavaThread *thread, Class *class, KnownRow row) {
    const char *missing = NULL;
    spin_lock(&linker_lock);
    Claim claim = claim_name(class->loader, class);
    if (claim.holder == class) {
        missing = row == KNOWN_COUNT ? NULL : well_known_bind(row, class);
        loader_add_class(class);
    }
    spin_unlock(&linker_lock);
    if (missing)
        fatal_at_start("This is not the class library of OpenJDK 17: %s lacks %s", class->name->text,
                       missing);
    return settle(thread, class->loader, class, claim);
}

Class *name_space_add_initiated(JavaThread *thread, Loader *loader, Class *class) {
    if (!loader_depend_on(thread, loader, class))
        return NULL;
    spin_lock(&linker_lock);
    Claim claim = claim_name(loader, class);
    spin_unlock(&linker_lock);
    if (!claim.holder || claim.holder == class)
        return settle(thread, loader, class, claim);
    name_space_throw_duplicate(thread, loader, claim.holder);
    return NULL;
}

__attribute__((cold, noinline)) void name_space_throw_duplicate(JavaThread *thread, const Loader *loader,
                                                                const Class *existing) {
    THROW(thread, LinkageError, "loader %s attempted duplicate %s definition for %s. (%s)",
          describe_loader(loader).text, describe_kind(existing), names_class(existing).text,
          describe_place_and_parent(existing).text);
}
