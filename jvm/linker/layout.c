#include "jvm/linker/layout.h"

#include "jvm/heap/object.h"

#include <string.h>

enum { CACHE_LINE_SIZE = 64, LARGEST_FIELD_SHIFT = 3, REFERENCE_SHIFT = 2 };

#define FOR_EACH_FIELD(field, class) \
    for (Field *field = (class)->fields; field < (class)->fields + (class)->field_count; field++)

static bool is_static(const Field *field) {
    return field->access & JVM_ACC_STATIC;
}

// What the alignment skips becomes holes.
static void align_end(FieldSpace *space, unsigned shift) {
    for (unsigned hole = 0; hole < shift; hole++) {
        if (space->end & (1U << hole)) {
            space->holes[hole] = space->end;
            space->end += 1U << hole;
        }
    }
}

static uint32_t place_at_end(FieldSpace *space, unsigned shift) {
    align_end(space, shift);
    space->end += 1U << shift;
    return space->end - (1U << shift);
}

// In the smallest hole that will do, whose remainder becomes smaller holes.
static uint32_t place(FieldSpace *space, unsigned shift) {
    for (unsigned hole = shift; hole < COUNT_OF(space->holes); hole++) {
        uint32_t offset = space->holes[hole];
        if (!offset)
            continue;
        space->holes[hole] = 0;
        for (unsigned rest = shift; rest < hole; rest++)
            space->holes[rest] = offset + (1U << rest);
        return offset;
    }
    return place_at_end(space, shift);
}

static void pad(FieldSpace *space) {
    *space = (FieldSpace){.end = space->end + CACHE_LINE_SIZE};
}

typedef enum { GROUP_STATIC, GROUP_INSTANCE, GROUP_CONTENDED } Group;

static Group group_of(const Field *field) {
    if (is_static(field))
        return GROUP_STATIC;
    return field->is_contended && field->type != TYPE_REFERENCE ? GROUP_CONTENDED : GROUP_INSTANCE;
}

static void place_primitives(const Class *class, FieldSpace *space, Group group) {
    for (int shift = LARGEST_FIELD_SHIFT; shift >= 0; shift--) {
        FOR_EACH_FIELD(field, class) {
            if (field->type != TYPE_REFERENCE && type_size(field->type) == 1U << shift &&
                group_of(field) == group)
                field->offset = place(space, shift);
        }
    }
}

static bool is_unplaced_reference(const Field *field, Group group) {
    return field->type == TYPE_REFERENCE && !field->offset && group_of(field) == group;
}

static ReferenceRun place_references(const Class *class, FieldSpace *space, Group group) {
    ReferenceRun run = {0};
    FOR_EACH_FIELD(field, class) {
        run.count += is_unplaced_reference(field, group);
    }
    FOR_EACH_FIELD(field, class) {
        if (is_unplaced_reference(field, group)) {
            field->offset =
                run.count == 1 ? place(space, REFERENCE_SHIFT) : place_at_end(space, REFERENCE_SHIFT);
            run.offset = run.offset ?: field->offset;
        }
    }
    return run;
}

// The collector treats these two fields of java.lang.ref.Reference itself.
static void place_untraced_references(const Class *class, FieldSpace *space) {
    FOR_EACH_FIELD(field, class) {
        if (symbol_equals(field->name, "referent") || symbol_equals(field->name, "discovered"))
            field->offset = place_at_end(space, REFERENCE_SHIFT);
    }
}

static void place_contended(const Class *class, FieldSpace *space) {
    bool has_any = false;
    FOR_EACH_FIELD(field, class) {
        has_any |= group_of(field) == GROUP_CONTENDED;
    }
    if (has_any) {
        pad(space);
        place_primitives(class, space, GROUP_CONTENDED);
    }
    if (has_any || class->is_contended)
        pad(space);
}

static uint32_t end_of_last_run(const Class *class) {
    if (!class->reference_run_count)
        return 0;
    ReferenceRun last = class->reference_runs[class->reference_run_count - 1];
    return last.offset + last.count * sizeof(Ref);
}

// The runs stay sorted by offset.
static bool add_run(Class *class, Arena *arena, ReferenceRun run) {
    uint32_t count = class->reference_run_count;
    ReferenceRun *runs = ARENA_NEW(arena, ReferenceRun, count + 1);
    if (!runs)
        return false;
    if (count)
        memcpy(runs, class->reference_runs, count * sizeof(ReferenceRun));
    if (end_of_last_run(class) == run.offset) {
        runs[count - 1].count += run.count;
    } else {
        for (; count && runs[count - 1].offset > run.offset; count--)
            runs[count] = runs[count - 1];
        runs[count] = run;
        class->reference_run_count++;
    }
    class->reference_runs = runs;
    return true;
}

static uint64_t map_references(const Class *class) {
    if (class->layout != LAYOUT_INSTANCE || class->instance_size > 64 * sizeof(Ref))
        return 0;
    uint64_t map = 1;
    for (uint32_t i = 0; i < class->reference_run_count; i++) {
        ReferenceRun run = class->reference_runs[i];
        map |= ((UINT64_C(1) << run.count) - 1) << run.offset / sizeof(Ref);
    }
    return map;
}

bool layout_instance_fields(Class *class, Arena *arena) {
    FieldSpace space = {.end = sizeof(Object)};
    if (class->super) {
        space = class->super->field_space;
        class->reference_runs = class->super->reference_runs;
        class->reference_run_count = class->super->reference_run_count;
        if (class->layout == LAYOUT_WEAK_REFERENCE && class->super->layout != LAYOUT_WEAK_REFERENCE)
            place_untraced_references(class, &space);
    }
    if (class->is_contended)
        pad(&space);
    // References go first if they can continue the superclass's run, and otherwise last, to be continued.
    bool continues_run = end_of_last_run(class) == space.end;
    if (!continues_run)
        place_primitives(class, &space, GROUP_INSTANCE);
    ReferenceRun run = place_references(class, &space, GROUP_INSTANCE);
    if (continues_run)
        place_primitives(class, &space, GROUP_INSTANCE);
    place_contended(class, &space);
    class->field_space = space;
    class->instance_size = align_up(space.end, OBJECT_ALIGNMENT);
    if (run.count && !add_run(class, arena, run))
        return false;
    class->reference_map = map_references(class);
    return true;
}

void layout_static_fields(Class *class, uint32_t first_offset) {
    FieldSpace space = {.end = first_offset};
    class->static_reference_count = place_references(class, &space, GROUP_STATIC).count;
    place_primitives(class, &space, GROUP_STATIC);
    class->mirror_size = align_up(space.end, OBJECT_ALIGNMENT);
}
