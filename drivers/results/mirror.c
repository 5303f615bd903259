#include "drivers/results/mirror.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/fat/name.h"
#include "kernel/clock.h"

// Folders are walked by recursion, on the stack of whichever thread saves.
enum { DEPTH_LIMIT = 64 };

typedef struct {
    MirrorItem *folder, **link;
    Status status;
} Merge;

typedef struct {
    MirrorVisitor *visit;
    void *argument;
    char path[PATH_SIZE];
} Visit;

// Items

static MirrorItem *create_item(MirrorItem *parent, const char *name, MemoryMoment named_at) {
    MirrorItem *item = malloc(sizeof *item + strlen(name) + 1);
    if (item) {
        *item = (MirrorItem){.parent = parent, .named_at = named_at};
        memcpy(item->name, name, strlen(name) + 1);
    }
    return item;
}

// Leaves an item that has no copy.
static void empty_item(MirrorItem *item, bool removes_copy) {
    for (MirrorItem *child; (child = item->children);) {
        item->children = child->next;
        empty_item(child, removes_copy);
        free(child);
    }
    if (removes_copy && item->file)
        saved_file_remove(item->file, item->parent->directory, item->saved_name);
    else if (removes_copy && item->directory)
        fat_remove(item->parent->directory, item->saved_name);
    saved_file_free(item->file);
    free(item->saved_name);
    item->file = NULL;
    item->directory = NULL;
    item->saved_name = NULL;
}

static void pass_gone_items(Merge *merge, MemoryMoment named_at) {
    for (; *merge->link && (*merge->link)->named_at > named_at; merge->link = &(*merge->link)->next)
        (*merge->link)->is_gone = true;
}

// Entries and items are in the same order.
static bool merge_entry(void *argument, const char *name, MemoryMoment named_at, MemoryNode *node) {
    Merge *merge = argument;
    pass_gone_items(merge, named_at);
    if (!*merge->link || (*merge->link)->named_at != named_at) {
        MirrorItem *item = create_item(merge->folder, name, named_at);
        if (!item) {
            merge->status = ENOMEM;
            return false;
        }
        item->next = *merge->link;
        *merge->link = item;
    }
    (*merge->link)->node = node;
    merge->link = &(*merge->link)->next;
    return true;
}

// Names

static bool is_same_to_fat(const char *first, const char *second) {
    FatName names[2];
    return fat_name_from_text(first, &names[0]) && fat_name_from_text(second, &names[1]) &&
           fat_name_equals(&names[0], &names[1]);
}

// A file that takes the very name of one that is gone replaces it, as after the rename of a temporary file.
static bool take_name_from_gone_item(MirrorItem *item, const char *name, bool is_file) {
    MirrorItem *gone = item->parent->children;
    while (gone && !(gone->is_gone && gone->saved_name && is_same_to_fat(gone->saved_name, name)))
        gone = gone->next;
    if (gone && is_file && gone->file && strcmp(gone->saved_name, name) == 0) {
        item->file = gone->file;
        gone->file = NULL;
    }
    if (gone)
        empty_item(gone, true);
    return gone != NULL;
}

static Status choose_name(MirrorItem *item, FatDirectory *directory, bool is_file) {
    char *name = malloc(FAT_NAME_TEXT_SIZE);
    Status status = name ? STATUS_OK : ENOMEM;
    for (unsigned attempt = 1; status == STATUS_OK || status == EISDIR; attempt++) {
        fat_name_substitute(item->name, attempt, name);
        status = fat_open(directory, name, &(FatContents){0});
        if (status == ENOENT || ((status == STATUS_OK || status == EISDIR) && item->parent &&
                                 take_name_from_gone_item(item, name, is_file))) {
            char *shrunk = realloc(name, strlen(name) + 1);
            item->saved_name = shrunk ? shrunk : name;
            return STATUS_OK;
        }
    }
    free(name);
    return status;
}

static Status give_up_name(MirrorItem *item, Status status) {
    free(item->saved_name);
    item->saved_name = NULL;
    return status;
}

// A folder that the program was given is made only once something in it is saved.
static Status make_folder(MirrorItem *item, const MirrorTarget *target) {
    if (!target->folder)
        return ENODEV;
    if (item->name[0] == '\0')
        item->directory = target->folder;
    if (item->directory)
        return STATUS_OK;
    if (item->parent)
        RETURN_IF_FAILED(make_folder(item->parent, target));
    FatDirectory *parent = item->parent ? item->parent->directory : target->folder;
    RETURN_IF_FAILED(choose_name(item, parent, false));
    Status status =
        fat_open_directory(parent, item->saved_name, true, (time_t)(clock_wall() / SECOND), &item->directory);
    return status == STATUS_OK ? status : give_up_name(item, status);
}

// Files

// A file that is cut meanwhile ends early, and has then been rewritten since its state was taken.
static Status copy_rest(SavedFile *file, const MemoryNode *node, uint64_t end, char *buffer) {
    RETURN_IF_FAILED(saved_file_check_room(file, end - file->size));
    for (size_t count = 1; count > 0 && file->size < end;) {
        size_t filled = 0, wanted = MIN(BLOCK_TRANSFER_LIMIT, end - file->size);
        for (; count > 0 && filled < wanted; filled += count)
            RETURN_IF_FAILED(
                memory_read(node, buffer + filled, wanted - filled, file->size + filled, &count));
        RETURN_IF_FAILED(saved_file_append(file, buffer, filled));
    }
    return STATUS_OK;
}

static Status extend_file(MirrorItem *item, const MemoryState *state, const MirrorTarget *target) {
    uint64_t old_size = item->file->size;
    Status copied = copy_rest(item->file, item->node, state->size, target->buffer);
    if (copied != STATUS_OK && item->file->size == old_size)
        return copied;
    Status published =
        saved_file_publish(item->file, item->parent->directory, item->saved_name, state->modified, NULL);
    return copied != STATUS_OK ? copied : published;
}

static Status put_in_place(MirrorItem *item, SavedFile *file, const MemoryState *state) {
    FatDirectory *directory = item->parent->directory;
    if (!item->saved_name)
        RETURN_IF_FAILED(choose_name(item, directory, true));
    Status status = saved_file_publish(file, directory, item->saved_name, state->modified, item->file);
    if (status != STATUS_OK)
        return item->file ? status : give_up_name(item, status);
    if (state->offload)
        saved_file_move_offload(state->offload, file);
    saved_file_free(item->file);
    item->file = file;
    return STATUS_OK;
}

static Status replace_file(MirrorItem *item, const MemoryState *state, const MirrorTarget *target) {
    SavedFile *file = saved_file_create(target->volume, target->part_size);
    Status status = file ? copy_rest(file, item->node, state->size, target->buffer) : ENOMEM;
    if (status == STATUS_OK)
        status = put_in_place(item, file, state);
    if (status != STATUS_OK)
        saved_file_free(file);
    return status;
}

// An offload that has no file any more was given up, or lies in the folder that was used before a failure.
static Status copy_file(MirrorItem *item, const MemoryState *state, const MirrorTarget *target) {
    SavedFile *offloaded = state->offload ? saved_file_behind(state->offload) : NULL;
    if (state->changed_at == item->saved_at || (state->offload && !offloaded))
        return STATUS_OK;
    RETURN_IF_FAILED(make_folder(item->parent, target));
    if (offloaded && offloaded->published_count == 0)
        RETURN_IF_FAILED(put_in_place(item, offloaded, state));
    else if (item->file && state->rewritten_at <= item->saved_at)
        RETURN_IF_FAILED(extend_file(item, state, target));
    else
        RETURN_IF_FAILED(replace_file(item, state, target));
    item->saved_at = state->changed_at;
    return STATUS_OK;
}

// The tree

static Status copy_item(MirrorItem *item, const MirrorTarget *target, MemoryMoment since, unsigned depth);

static Status copy_children(MirrorItem *folder, const MirrorTarget *target, MemoryMoment since,
                            unsigned depth) {
    Merge merge = {folder, &folder->children, STATUS_OK};
    memory_list(folder->node, merge_entry, &merge);
    pass_gone_items(&merge, 0);
    Status first_failure = folder->failure = merge.status;
    for (MirrorItem *item = folder->children; item; item = item->next) {
        if (item->is_gone)
            continue;
        Status status = copy_item(item, target, item->named_at > since ? 0 : since, depth + 1);
        first_failure = first_failure != STATUS_OK ? first_failure : status;
        memory_release(item->node);
    }
    return first_failure;
}

// What FAT can never hold is no failure of the save, since trying again would not help.
static Status copy_item(MirrorItem *item, const MirrorTarget *target, MemoryMoment since, unsigned depth) {
    MemoryState state = memory_state(item->node);
    item->failure = STATUS_OK;
    if (state.type == S_IFDIR && depth < DEPTH_LIMIT) {
        Status below = copy_children(item, target, since, depth);
        if (since == 0 && item->failure == STATUS_OK)
            item->failure = make_folder(item, target);
        return below != STATUS_OK ? below : item->failure;
    }
    if (state.changed_at <= since)
        return STATUS_OK;
    if (state.type == S_IFREG)
        return item->failure = copy_file(item, &state, target);
    item->failure = state.type == S_IFDIR ? ENAMETOOLONG : ENOTSUP;
    return STATUS_OK;
}

Status mirror_copy(Mirror *mirror, const MirrorTarget *target) {
    if (!mirror->root && !(mirror->root = create_item(NULL, mirror->name, 0)))
        return ENOMEM;
    mirror->root->node = memory_root(mirror->source);
    return copy_children(mirror->root, target, mirror->since, 0);
}

static void prune_children(MirrorItem *folder) {
    for (MirrorItem **link = &folder->children, *item; (item = *link);) {
        if (item->is_gone) {
            *link = item->next;
            empty_item(item, true);
            free(item);
        } else {
            prune_children(item);
            link = &item->next;
        }
    }
}

void mirror_prune(Mirror *mirror) {
    if (mirror->root)
        prune_children(mirror->root);
}

void mirror_forget(Mirror *mirror) {
    if (mirror->root)
        empty_item(mirror->root, false);
    free(mirror->root);
    mirror->root = NULL;
}

static void visit_children(const MirrorItem *folder, Visit *visit, size_t length) {
    for (MirrorItem *item = folder->children; item; item = item->next) {
        if (item->is_gone)
            continue;
        size_t added =
            snprintf(visit->path + length, PATH_SIZE - length, "%s%s", length ? "/" : "", item->name);
        visit->visit(item, visit->path, visit->argument);
        visit_children(item, visit, MIN(length + added, PATH_SIZE - 1));
    }
}

void mirror_visit(Mirror *mirror, MirrorVisitor *visit, void *argument) {
    if (mirror->root)
        visit_children(mirror->root, &(Visit){.visit = visit, .argument = argument}, 0);
}
