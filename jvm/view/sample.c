#include "jvm/view/sample.h"

#include "jvm/heap/plan.h"
#include "jvm/linker/well_known.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/java_thread.h"
#include "kernel/activity.h"

#include <stdio.h>
#include <string.h>

static Role role_of(const Region *region, const Space *space) {
    if (!space && region->is_committed)
        return (Role){"Free", .kind = ROLE_FREE};
    if (!space)
        return (Role){"Unmapped", .kind = ROLE_UNMAPPED};
    if (region->head)
        return (Role){"Large objects", .kind = ROLE_LARGE};
    if (!space->is_young)
        return (Role){space->name ?: "Objects", .kind = ROLE_OLD};
    bool holds_survivors = space->name && strstr(space->name, "Survivor");
    return (Role){space->name ?: "Young", .kind = holds_survivors ? ROLE_SURVIVOR : ROLE_EDEN};
}

static unsigned index_of_role(Sample *sample, Role role) {
    for (unsigned i = 0; i < sample->role_count; i++)
        if (sample->roles[i].name == role.name || strcmp(sample->roles[i].name, role.name) == 0)
            return i;
    if (sample->role_count < ROLE_LIMIT - 1) {
        sample->roles[sample->role_count] = role;
        return sample->role_count++;
    }
    sample->role_count = ROLE_LIMIT;
    sample->roles[ROLE_LIMIT - 1].name = "Other";
    sample->roles[ROLE_LIMIT - 1].kind = ROLE_OLD;
    return ROLE_LIMIT - 1;
}

// Other cores take, fill and free regions meanwhile, so the fields need not agree.
static size_t used_bytes(const Region *region) {
    ptrdiff_t bytes =
        (ptrdiff_t)((uintptr_t)region->top - (uintptr_t)region_start(region)) - region->dead_bytes;
    return MIN((size_t)MAX(bytes, 0), regions.size);
}

// A tile has the role of its fullest region.
typedef struct {
    size_t region_count, used, most_used;
} Tally;

static void add_region(Sample *sample, const Region *region, Tally *tally) {
    const Space *space = __atomic_load_n(&region->space, __ATOMIC_RELAXED);
    unsigned role = index_of_role(sample, role_of(region, space));
    size_t used = space ? used_bytes(region) : 0;
    sample->roles[role].region_count++;
    if (tally->region_count == sample->regions_per_tile)
        *tally = (Tally){0};
    if (tally->region_count == 0 && sample->tile_count < TILE_LIMIT)
        sample->tile_count++;
    Tile *tile = &sample->tiles[sample->tile_count - 1];
    if (tally->region_count == 0 || used > tally->most_used)
        tile->role = role;
    *tally = (Tally){tally->region_count + 1, tally->used + used, MAX(tally->most_used, used)};
    tile->fullness = tally->used * UINT8_MAX / regions_bytes(tally->region_count);
}

// A plan may have more addresses than heap. The map leaves out the highest of those that have no pages.
static void sample_regions(Sample *sample) {
    size_t count = regions_for(sample->maximum), mapped = 0;
    FOR_EACH_REGION(region) {
        mapped += region->is_committed;
    }
    count = MAX(count, mapped);
    size_t unmapped = count - mapped;
    sample->region_count = count;
    sample->region_size = regions.size;
    sample->regions_per_tile = (count + TILE_LIMIT - 1) / TILE_LIMIT;
    sample->tile_count = 0;
    for (unsigned i = 0; i < sample->role_count; i++)
        sample->roles[i].region_count = 0;
    Tally tally = {0};
    FOR_EACH_REGION(region) {
        if (region->is_committed || unmapped > 0) {
            unmapped -= !region->is_committed && unmapped > 0;
            add_region(sample, region, &tally);
        }
    }
}

static void name_work(CoreSample *core, const Thread *thread) {
    const JavaThread *java_thread = thread ? thread->guest : NULL;
    Ref name = java_thread && java_thread->object ? GET_REF(java_thread->object, Thread, name) : 0;
    if (name) {
        StringView view = string_view(name);
        string_view_to_modified_utf8(string_view_part(view, 0, MIN(view.length, THREAD_NAME_LIMIT)),
                                     core->thread_name);
        core->work = WORK_JAVA;
        return;
    }
    snprintf(core->thread_name, sizeof core->thread_name, "%s", !thread ? "idle" : thread->name ?: "kernel");
    core->work = !thread ? WORK_NONE : activity_is_collector(thread) ? WORK_COLLECTOR : WORK_OTHER;
}

static unsigned percent(uint64_t part, uint64_t whole) {
    return (MIN(part, whole) * 100 + whole / 2) / MAX(whole, 1);
}

static void sample_cores(Sample *sample, uint64_t interval) {
    sample->core_count = cpu_count();
    for (unsigned i = 0; i < cpu_count(); i++) {
        CoreSample *core = &sample->cores[i];
        uint64_t idle_time = MAX(activity_idle_time(i), core->idle_time);
        unsigned busy_percent = 100 - percent(idle_time - core->idle_time, interval);
        core->busy_percent = MIN(busy_percent, 100 - sample->paused_percent);
        core->idle_time = idle_time;
    }
}

void sample_take(Sample *sample) {
    cpu_stop_world();
    for (unsigned i = 0; i < cpu_count(); i++)
        name_work(&sample->cores[i], activity_thread(i));
    cpu_resume_world();

    uint64_t now = clock_monotonic(), interval = now - sample->time, paused = sample->history.paused_time;
    sample->time = now;
    sample->collector = heap_plan->name;
    sample->used = heap_used_bytes();
    sample->committed = heap_committed_bytes();
    sample->maximum = heap_maximum_bytes();
    sample->thread_count = java_thread_counts.live;
    history_sample(now, sample->used, &sample->history);
    sample->paused_percent = percent(sample->history.paused_time - paused, interval);
    sample_cores(sample, interval);
    sample_regions(sample);
}
