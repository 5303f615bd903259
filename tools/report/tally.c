#include "tools/report/tally.h"

#include <stdlib.h>
#include <string.h>

#include "tools/support.h"

void tally_add(Tally *tally, int64_t duration) {
    tally->count++;
    tally->total += duration;
    tally->longest = MAX(tally->longest, duration);
}

static Tally *find_or_create(Tallies *tallies, const char *name, size_t length) {
    Tally *tally = tallies->tallies;
    for (; tally < tallies->tallies + tallies->count; tally++)
        if (tally->name_length == length && memcmp(tally->name, name, length) == 0)
            return tally;
    if (tallies->count > TALLY_NAME_LIMIT)
        return tally - 1;
    bool is_last = tallies->count++ == TALLY_NAME_LIMIT;
    tally->name = is_last ? text_format("All others") : text_format("%.*s", (int)length, name);
    tally->name_length = strlen(tally->name);
    return tally;
}

void tallies_add(Tallies *tallies, const char *name, size_t name_length, int64_t duration) {
    tally_add(find_or_create(tallies, name, name_length), duration);
}

void tallies_destroy(Tallies *tallies) {
    for (unsigned i = 0; i < tallies->count; i++)
        free(tallies->tallies[i].name);
}
