// A ChaCha20 generator that replaces its key at every use, so that its state tells nothing of past output.
#include <string.h>

#include "kernel/chacha.h"
#include "kernel/lock.h"
#include "kernel/machine.h"
#include "kernel/system.h"

enum { SEED_KEYS = 64 }; // the port may have only a little entropy in each byte

typedef struct {
    uint32_t words[CHACHA_KEY_WORDS];
} Key;

static struct {
    SpinLock lock;
    bool is_seeded;
    Key key;
} generator;

// Half of a block becomes the next key, and the other half is returned.
static Key ratchet(Key *key) {
    static const uint32_t position[CHACHA_POSITION_WORDS];
    union {
        uint32_t words[CHACHA_BLOCK_WORDS];
        Key halves[2];
    } block;
    chacha_block(key->words, position, block.words);
    *key = block.halves[0];
    return block.halves[1];
}

static void absorb(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)&generator.key)[i % sizeof(Key)] ^= bytes[i];
        if ((i + 1) % sizeof(Key) == 0 || i + 1 == size)
            ratchet(&generator.key);
    }
}

static void seed(void) {
    uint8_t gathered[SEED_KEYS * sizeof(Key)];
    machine_gather_entropy(gathered, sizeof gathered);
    absorb(gathered, sizeof gathered);
    explicit_bzero(gathered, sizeof gathered);
    generator.is_seeded = true;
}

void entropy_add(const void *bytes, size_t size) {
    spin_lock(&generator.lock);
    absorb(bytes, size);
    spin_unlock(&generator.lock);
}

void entropy_fill(void *buffer, size_t size) {
    spin_lock(&generator.lock);
    if (!generator.is_seeded)
        seed();
    Key key = ratchet(&generator.key);
    spin_unlock(&generator.lock);
    for (size_t done = 0; done < size; done += sizeof key) {
        Key output = ratchet(&key);
        memcpy((char *)buffer + done, &output, MIN(sizeof output, size - done));
    }
}
