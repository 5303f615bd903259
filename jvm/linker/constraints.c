#include "jvm/linker/constraints.h"

#include "jvm/linker/failure.h"

#include <stdlib.h>
#include <string.h>

// A set of loaders that agree on a name. The sets of one name are disjoint.
typedef struct Constraint {
    struct Constraint *next; // for the same name
    Class *class;            // NULL until one of them has loaded it
    const Loader **loaders;
    size_t count;
} Constraint;

typedef enum { AGREED, VIOLATED, NO_MEMORY } Outcome;

// Holds a reference to each key.
static SymbolMap constraints;

static Constraint *find(const Loader *loader, const Symbol *name) {
    for (Constraint *set = symbol_map_get(&constraints, name); set; set = set->next)
        for (size_t i = 0; i < set->count; i++)
            if (set->loaders[i] == loader)
                return set;
    return NULL;
}

Class *constraints_required_class(const Loader *loader, const Symbol *name) {
    Constraint *set = find(loader, name);
    return set ? set->class : NULL;
}

void constraints_note_loaded(const Loader *loader, Class *class) {
    Constraint *set = find(loader, class->name);
    if (set)
        set->class = class;
}

static Constraint *create_empty(Symbol *name) {
    Constraint *others = symbol_map_get(&constraints, name);
    Constraint *set = calloc(1, sizeof(Constraint));
    if (!set || !symbol_map_put(&constraints, name, set)) {
        free(set);
        return NULL;
    }
    if (!others)
        symbol_retain(name);
    set->next = others;
    return set;
}

static bool append(Constraint *set, const Loader *const *members, size_t count) {
    const Loader **larger = realloc(set->loaders, (set->count + count) * sizeof(Loader *));
    if (!larger)
        return false;
    memcpy(larger + set->count, members, count * sizeof(Loader *));
    set->loaders = larger;
    set->count += count;
    return true;
}

// Moves `loader`, and all that already agree with it, into `set`.
static bool absorb(Constraint *set, const Loader *loader, const Symbol *name) {
    Constraint *own = find(loader, name);
    if (!own)
        return append(set, &loader, 1);
    if (own == set)
        return true;
    if (!append(set, own->loaders, own->count))
        return false;
    own->count = 0;
    return true;
}

static Class *meaning(const Loader *loader, const Symbol *name) {
    return symbol_map_get(&loader->name_space, name) ?: constraints_required_class(loader, name);
}

static Outcome agree_locked(Symbol *name, const Loader *first, const Loader *second) {
    Class *first_class = meaning(first, name);
    Class *second_class = meaning(second, name);
    if (first_class && second_class && first_class != second_class)
        return VIOLATED;
    if (symbol_map_get(&first->name_space, name) && symbol_map_get(&second->name_space, name))
        return AGREED;
    Constraint *set = find(first, name) ?: find(second, name) ?: create_empty(name);
    if (!set)
        return NO_MEMORY;
    set->class = first_class ?: second_class;
    return absorb(set, first, name) && absorb(set, second, name) ? AGREED : NO_MEMORY;
}

static bool agree(JavaThread *thread, const char *text, size_t length, const Loader *first,
                  const Loader *second) {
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

// Whether the set still constrains anything.
static bool purge(Constraint *set) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!set->loaders[i]->is_dying)
            set->loaders[kept++] = set->loaders[i];
    set->count = kept;
    if (set->class && set->class->loader->is_dying)
        set->class = NULL;
    return kept >= 2;
}

static Constraint *purge_all(Constraint *first) {
    for (Constraint **link = &first; *link;) {
        Constraint *set = *link;
        if (purge(set)) {
            link = &set->next;
        } else {
            *link = set->next;
            free(set->loaders);
            free(set);
        }
    }
    return first;
}

void constraints_forget_dying(void) {
    FOR_EACH_SLOT(slot, &constraints) {
        slot->value = purge_all(slot->value);
        if (!slot->value)
            symbol_release(slot->key);
    }
    symbol_map_remove_null_values(&constraints);
}
