#include "jvm/interpreter/hot_code.h"

#include "jvm/interpreter/tiers.h"
#include "jvm/linker/loader.h"
#include "jvm/options/options.h"
#include "kernel/physical.h"

#include <stdlib.h>

enum { LEAST_SWEEP = 2 * MIB, SWEEPS_FOR_ALL = 16, SHARES_OF_MEMORY = 4 };

typedef struct Piece {
    struct Piece *next;
    char bytes[];
} Piece;

// Guards the lists, and the `older` links against unloading.
static SpinLock lock;
static List superseded, with_targets; // a code is in at most one
static size_t total_size, newly_superseded_size;

void *hot_code_allocate(CodeHoldings *holdings, size_t size) {
    Piece *piece = calloc(1, sizeof *piece + size);
    if (!piece)
        return NULL;
    piece->next = holdings->pieces;
    holdings->pieces = piece;
    holdings->size += size;
    __atomic_add_fetch(&total_size, size, __ATOMIC_RELAXED);
    return piece->bytes;
}

// By value, since the holdings of a code lie in one of its pieces.
static void free_pieces(CodeHoldings holdings) {
    for (Piece *piece = holdings.pieces, *next; piece; piece = next) {
        next = piece->next;
        free(piece);
    }
    __atomic_sub_fetch(&total_size, holdings.size, __ATOMIC_RELAXED);
}

static void remove_roots(const Method *method, const CodeHoldings *holdings) {
    for (const CodeRoot *root = holdings->roots; root; root = root->next)
        root_remove(&method->holder->loader->roots, root->slot);
}

void hot_code_abandon(const Method *method, CodeHoldings *holdings) {
    remove_roots(method, holdings);
    free_pieces(*holdings);
}

static void unlist(Code *code) {
    if (code->is_superseded || code->holdings.has_targets)
        list_remove(code->is_superseded ? &superseded : &with_targets, &code->node);
}

static void supersede(Code *code) {
    unlist(code);
    code->is_superseded = true;
    list_append(&superseded, &code->node);
    newly_superseded_size += code->holdings.size;
}

// The roots go with the loader.
static void free_with_loader(void *argument) {
    SPIN_GUARD(&lock);
    for (Translation *translation = argument; translation->newest->generation;) {
        Code *code = (Code *)translation->newest;
        translation->newest = code->older;
        unlist(code);
        free_pieces(code->holdings);
    }
}

bool hot_code_publish(Code *code) {
    const Method *method = code->scopes[0].method;
    Loader *loader = method->holder->loader;
    Code *older = (Code *)method->translation->newest;
    if (!older->generation && !loader->is_permanent &&
        !arena_on_destroy(&loader->arena, free_with_loader, method->translation))
        return false;
    SPIN_GUARD(&lock);
    code->older = older;
    __atomic_store_n(&method->translation->newest, code, __ATOMIC_RELEASE); // partner: code_of
    if (code->holdings.has_targets)
        list_append(&with_targets, &code->node);
    if (older->generation)
        supersede(older);
    return true;
}

static bool holds(const Code *code, Ref object) {
    const CodeRoot *root = code->holdings.roots;
    while (root && *root->slot != object)
        root = root->next;
    return root;
}

void hot_code_drop_users_of(Ref target) {
    SPIN_GUARD(&lock);
    for (ListNode *node = with_targets.first, *next; node; node = next) {
        next = node->next;
        Code *code = CONTAINER_OF(node, Code, node);
        if (!code->scopes[0].method->holder->loader->is_dying && holds(code, target)) {
            supersede(code);
            tiers_start_over(code->scopes[0].method);
        }
    }
}

void hot_code_pin(const Code *code) {
    __atomic_add_fetch(&((Code *)code)->pins, 1, __ATOMIC_RELAXED);
}

void hot_code_unpin(const Code *code) {
    __atomic_sub_fetch(&((Code *)code)->pins, 1, __ATOMIC_RELEASE); // partner: stopping the world
}

size_t hot_code_size(void) {
    return __atomic_load_n(&total_size, __ATOMIC_RELAXED);
}

bool hot_code_has_room(void) {
    return hot_code_size() < physical_total_bytes() / SHARES_OF_MEMORY;
}

bool hot_code_wants_sweep(void) {
    size_t enough = options.deoptimize_a_lot ? 1 : MAX(LEAST_SWEEP, hot_code_size() / SWEEPS_FOR_ALL);
    return __atomic_load_n(&newly_superseded_size, __ATOMIC_RELAXED) >= enough;
}

static void detach(Code *code) {
    Method *method = code->scopes[0].method;
    const Code **link = &method->translation->newest;
    if (*link == code)
        tiers_start_over(method);
    while (*link != code)
        link = &((Code *)*link)->older;
    *link = code->older;
    unlist(code);
    remove_roots(method, &code->holdings);
}

// What it returns is linked by `older`.
Code *hot_code_take_unused(void) {
    SPIN_GUARD(&lock);
    Code *unused = NULL;
    for (ListNode *node = superseded.first, *next; node; node = next) {
        next = node->next;
        Code *code = CONTAINER_OF(node, Code, node);
        if (hot_code_is_unused(code) && !code->scopes[0].method->holder->loader->is_dying) {
            detach(code);
            code->older = unused;
            unused = code;
        }
        code->is_active = false;
    }
    newly_superseded_size = 0;
    return unused;
}

void hot_code_free_all(Code *unused) {
    for (Code *next; unused; unused = next) {
        next = (Code *)unused->older;
        free_pieces(unused->holdings);
    }
}
