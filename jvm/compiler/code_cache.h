// Executable memory for compiled code, of at most -XX:ReservedCodeCacheSize.
#pragma once

#include "jvm/compiler/compiled_code.h"
#include "jvm/threads/handles.h"

Status code_cache_start(size_t size);

// Room for `owner`'s code; for the stubs, which are never freed, `owner` is NULL. NULL if the cache is full.
uint8_t *code_cache_allocate(CompiledCode *owner, size_t size);

// These free the CompiledCode too. The first stops the world, to free the retired machine code and the
// superseded hot code that no frame is in. The second is for a loader that is being unloaded.
void code_cache_sweep(void);
void code_cache_free_code_of(void *loader);
// Sweeps too; see call_site_trust.h.
void code_cache_drop_users_of(Handle target);

typedef struct {
    size_t used, committed;
    size_t tables; // the CompiledCode records and the hot code, which lie outside the cache
} CodeCacheUsage;

CodeCacheUsage code_cache_usage(void);

// In a stopped world.
void code_cache_visit(void (*visit)(CompiledCode *code));
