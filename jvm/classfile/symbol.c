#include "jvm/classfile/symbol.h"

#include "kernel/lock.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKET_COUNT = 32768 }; // start-up fits without rehashing

static Symbol *first_buckets[FIRST_BUCKET_COUNT];

// The lock also guards each symbol's `next` and `reference_count`.
static struct {
    SpinLock lock;
    Symbol **buckets;
    size_t bucket_count, symbol_count;
} table = {.buckets = first_buckets, .bucket_count = FIRST_BUCKET_COUNT};

ALWAYS_INLINE uint64_t load(const char *text, size_t size) {
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
}

// A word that holds every byte after the text's last whole word, and perhaps some from before.
ALWAYS_INLINE uint64_t last_word(const char *text, size_t length) {
    if (length >= 8)
        return load(text + length - 8, 8);
    if (length >= 4)
        return load(text, 4) << 32 | load(text + length - 4, 4);
    return length ? load(text, 1) << 16 | load(text + length / 2, 1) << 8 | load(text + length - 1, 1) : 0;
}

ALWAYS_INLINE uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint32_t hash_text(const char *text, size_t length) {
    uint64_t hash = length;
    for (size_t at = 0; at + 8 < length; at += 8)
        hash = mix(hash, load(text + at, 8));
    return (uint32_t)mix(mix(hash, last_word(text, length)), 0);
}

// Symbols are so short that a call of memcmp would cost more than the comparison.
static bool has_text(const Symbol *symbol, const char *text, size_t length) {
    if (symbol->length != length)
        return false;
    for (size_t at = 0; at + 8 < length; at += 8)
        if (load(symbol->text + at, 8) != load(text + at, 8))
            return false;
    return last_word(symbol->text, length) == last_word(text, length);
}

static Symbol **bucket_of(uint32_t hash) {
    return &table.buckets[hash & (table.bucket_count - 1)];
}

static void insert(Symbol *symbol) {
    Symbol **bucket = bucket_of(symbol->hash);
    symbol->next = *bucket;
    *bucket = symbol;
}

// Without memory for more buckets, the chains just get longer.
static void grow(void) {
    Symbol **old = table.buckets;
    size_t old_count = table.bucket_count;
    Symbol **buckets = calloc(2 * old_count, sizeof(Symbol *));
    if (!buckets)
        return;
    table.buckets = buckets;
    table.bucket_count *= 2;
    for (size_t i = 0; i < old_count; i++) {
        for (Symbol *symbol = old[i], *next; symbol; symbol = next) {
            next = symbol->next;
            insert(symbol);
        }
    }
    if (old != first_buckets)
        free(old);
}

static Symbol *create(const char *text, size_t length, uint32_t hash) {
    Symbol *symbol = malloc(MAX(offsetof(Symbol, text) + length + 1, sizeof(Symbol)));
    if (!symbol)
        return NULL;
    symbol->hash = hash;
    symbol->forms = 0;
    symbol->reference_count = 1;
    symbol->length = (uint32_t)length;
    memcpy(symbol->text, text, length);
    symbol->text[length] = '\0';
    insert(symbol);
    if (UNLIKELY(++table.symbol_count > table.bucket_count / 4 * 3))
        grow();
    return symbol;
}

// A count that reaches its limit stays there, and the symbol lives for ever.
static void count_reference(Symbol *symbol) {
    symbol->reference_count += symbol->reference_count != UINT32_MAX;
}

static Symbol *find_or_create(const char *text, size_t length, uint32_t hash) {
    for (Symbol *symbol = *bucket_of(hash); symbol; symbol = symbol->next) {
        if (symbol->hash == hash && has_text(symbol, text, length)) {
            count_reference(symbol);
            return symbol;
        }
    }
    return create(text, length, hash);
}

static void release(Symbol *symbol) {
    if (!symbol || symbol->reference_count == UINT32_MAX || --symbol->reference_count > 0)
        return;
    Symbol **link = bucket_of(symbol->hash);
    while (*link != symbol)
        link = &(*link)->next;
    *link = symbol->next;
    table.symbol_count--;
    free(symbol);
}

Symbol *symbol_intern(const char *text, size_t length) {
    uint32_t hash = hash_text(text, length);
    SPIN_GUARD(&table.lock);
    return find_or_create(text, length, hash);
}

// Nearly all of a look-up is two cache misses, on the bucket and on its first symbol. Here they overlap.
bool symbols_intern(Symbol **symbols, const Bytes *texts, size_t count) {
    uint32_t hashes[SYMBOL_BATCH_LIMIT];
    bool has_all = true;
    SPIN_GUARD(&table.lock);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_text((const char *)texts[i].data, texts[i].length);
        __builtin_prefetch(bucket_of(hashes[i]));
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(*bucket_of(hashes[i]));
    for (size_t i = 0; i < count; i++) {
        symbols[i] = find_or_create((const char *)texts[i].data, texts[i].length, hashes[i]);
        has_all &= symbols[i] != NULL;
    }
    return has_all;
}

Symbol *symbol_from(const char *text) {
    return symbol_intern(text, strlen(text));
}

Symbol *symbol_retain(Symbol *symbol) {
    SPIN_GUARD(&table.lock);
    count_reference(symbol);
    return symbol;
}

void symbol_release(Symbol *symbol) {
    if (symbol)
        symbols_release(&symbol, 1);
}

void symbols_release(Symbol *const *symbols, size_t count) {
    SPIN_GUARD(&table.lock);
    for (size_t i = 0; i < count; i++)
        release(symbols[i]);
}

bool symbol_equals(const Symbol *symbol, const char *text) {
    return symbol->text[0] == text[0] && strcmp(symbol->text, text) == 0;
}

size_t symbol_count(void) {
    return __atomic_load_n(&table.symbol_count, __ATOMIC_RELAXED);
}
