// The loaders that agree on a name form a set, and the sets of one name are disjoint: a union-find forest,
// into which each loader's `constraints` point. So no step costs more with the number of loaders.
#include "jvm/linker/constraints.h"

#include "jvm/linker/failure.h"

#include <stdlib.h>
#include <string.h>

typedef struct Constraint {
    struct Constraint *parent; // NULL in the one that stands for the set
    size_t reference_count;    // from loaders and from children
    size_t weight;             // how many loaders have ever joined it; the lighter of two becomes the child
    // NULL until one of the loaders has loaded it. Its defining loader is in the set, to clear this if it
    // dies.
    Class *class;
} Constraint;

typedef enum { AGREED, VIOLATED, NO_MEMORY } Outcome;

static Constraint *find(const Loader *loader, const Symbol *name) {
    Constraint *set = address_map_get(&loader->constraints, name);
    while (set && set->parent)
        set = set->parent;
    return set;
}

static Constraint *find_or_create(Loader *loader, Symbol *name) {
    Constraint *set = find(loader, name);
    if (set)
        return set;
    set = malloc(sizeof(Constraint));
    if (!set || !address_map_put(&loader->constraints, name, set)) {
        free(set);
        return NULL;
    }
    symbol_retain(name);
    *set = (Constraint){.reference_count = 1, .weight = 1};
    return set;
}

// The caller has checked that they do not mean different classes. NULL when memory has run out.
static Constraint *unite(Loader *first, Loader *second, Symbol *name) {
    Constraint *one = find_or_create(first, name), *other = find_or_create(second, name);
    if (!one || !other || one == other)
        return one ? other : NULL;
    Constraint *root = one->weight >= other->weight ? one : other, *child = root == one ? other : one;
    child->parent = root;
    root->reference_count++;
    root->weight += child->weight;
    root->class = root->class ?: child->class;
    return root;
}

static bool bind(Loader *loader, Class *class) {
    Constraint *set = unite(loader, class->loader, class->name);
    if (set)
        set->class = class;
    return set;
}

Class *constraints_required_class(const Loader *loader, const Symbol *name) {
    Constraint *set = find(loader, name);
    return set ? set->class : NULL;
}

bool constraints_note_loaded(Loader *loader, Class *class) {
    return !find(loader, class->name) || bind(loader, class);
}

static Outcome agree_locked(Symbol *name, Loader *first, Loader *second) {
    Class *first_loaded = address_map_get(&first->name_space, name);
    Class *second_loaded = address_map_get(&second->name_space, name);
    Class *first_class = first_loaded ?: constraints_required_class(first, name);
    Class *second_class = second_loaded ?: constraints_required_class(second, name);
    if (first_class && second_class && first_class != second_class)
        return VIOLATED;
    if (first_loaded && second_loaded)
        return AGREED;
    Class *class = first_class ?: second_class;
    return (!class || bind(first, class)) && unite(first, second, name) ? AGREED : NO_MEMORY;
}

static bool agree(JavaThread *thread, const char *text, size_t length, Loader *first, Loader *second) {
    // Only the JDK defines these, each once, so no two loaders can differ.
    if (strncmp(text, "java/", strlen("java/")) == 0)
        return true;
    SCOPED_SYMBOL name = or_out_of_memory(thread, symbol_intern(text, length));
    if (!name)
        return false;
    spin_lock(&linker_lock);
    Outcome outcome = agree_locked(name, first, second);
    spin_unlock(&linker_lock);

    return succeeded_or_out_of_memory(thread, outcome != NO_MEMORY) && outcome == AGREED;
}

// As Class.getName gives the type in `descriptor` whose class is named from `start` to `end`.
static Name name_type(const Symbol *descriptor, const char *start, const char *end) {
    const char *array = start - 1;
    while (array > descriptor->text && array[-1] == '[')
        array--;
    bool is_array = *array == '[';
    Name name = names_dotted(is_array ? array : start);
    name.text[MIN((size_t)(is_array ? end + 1 - array : end - start), sizeof(name.text) - 1)] = '\0';
    return name;
}

bool constraints_add(JavaThread *thread, const Symbol *descriptor, const Class *first, const Class *second,
                     Name *violated) {
    if (first->loader->host == second->loader->host)
        return true;
    for (const char *at = descriptor->text; (at = strchr(at, 'L'));) {
        const char *name = at + 1;
        at = strchr(name, ';');
        if (!agree(thread, name, at - name, first->loader->host, second->loader->host)) {
            *violated = name_type(descriptor, name, at);
            return false;
        }
    }
    return true;
}

static void release(Constraint *set) {
    while (set && --set->reference_count == 0) {
        Constraint *parent = set->parent;
        free(set);
        set = parent;
    }
}

void constraints_forget(Loader *loader) {
    FOR_EACH_SLOT(slot, &loader->constraints) {
        Constraint *set = find(loader, slot->key);
        if (set->class && set->class->loader == loader)
            set->class = NULL;
        release(slot->value);
        symbol_release(slot->key);
    }
    address_map_destroy(&loader->constraints);
}
