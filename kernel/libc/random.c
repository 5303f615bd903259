// Random numbers: the kernel's entropy, and glibc's sequence for rand and random, so that a seeded library
// gives the numbers that it gives under HotSpot.
#include "kernel/libc/exports.h"
#include "kernel/lock.h"

// An additive lagged Fibonacci generator, filled by the minimal standard generator and run some steps ahead.
enum { LONG_LAG = 31, SHORT_LAG = 3, DISCARDED_NUMBERS = 310, MINIMAL_STANDARD_FACTOR = 16807 };

// Within the 48 bytes of a struct random_data.
typedef struct {
    uint32_t *values;
    uint64_t steps; // zero until it is seeded
} Generator;

static SpinLock lock;
static Generator shared = {(uint32_t[LONG_LAG]){0}, 0};

static int32_t next_number(Generator *generator) {
    uint64_t step = generator->steps++;
    return (generator->values[(step + SHORT_LAG) % LONG_LAG] += generator->values[step % LONG_LAG]) >> 1;
}

static void sow(Generator *generator, unsigned seed) {
    int64_t value = (int32_t)(seed ?: 1);
    for (size_t i = 0; i < LONG_LAG; i++) {
        generator->values[i] = value;
        value = ((value * MINIMAL_STANDARD_FACTOR % INT32_MAX) + INT32_MAX) % INT32_MAX;
    }
    generator->steps = 0;
    for (size_t i = 0; i < DISCARDED_NUMBERS; i++)
        next_number(generator);
}

static void libc_srandom(unsigned seed) {
    SPIN_GUARD(&lock);
    sow(&shared, seed);
}

static long libc_random(void) {
    SPIN_GUARD(&lock);
    if (shared.steps == 0)
        sow(&shared, 1);
    return next_number(&shared);
}

// glibc picks other lags for a state of less than 128 bytes, which we refuse, or of 256 and more.
static int libc_initstate_r(unsigned seed, void *state, size_t size, Generator *generator) {
    if (size < LONG_LAG * sizeof(uint32_t))
        return libc_result(EINVAL);
    generator->values = state;
    sow(generator, seed);
    return 0;
}

static int libc_srandom_r(unsigned seed, Generator *generator) {
    sow(generator, seed);
    return 0;
}

static int libc_random_r(Generator *generator, int32_t *result) {
    *result = next_number(generator);
    return 0;
}

static ssize_t libc_getrandom(void *buffer, size_t size) {
    entropy_fill(buffer, size);
    return (ssize_t)size;
}

static int libc_getentropy(void *buffer, size_t size) {
    entropy_fill(buffer, size);
    return 0;
}

static uint32_t libc_arc4random(void) {
    uint32_t number;
    entropy_fill(&number, sizeof number);
    return number;
}

const Export random_exports[] = {
    EXPORT(srandom),
    EXPORT(random),
    EXPORT_AS(srand, srandom),
    EXPORT_AS(rand, random),
    EXPORT(initstate_r),
    EXPORT(srandom_r),
    EXPORT(random_r),
    EXPORT(getrandom),
    EXPORT(getentropy),
    EXPORT(arc4random),
    EXPORT_AS(arc4random_buf, getentropy),
    {0},
};
