#include "tools/image/contents.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/host.h"
#include "tools/image/fat_names.h"
#include "tools/image/helper.h"

typedef struct {
    char *folded_path; // first, so that its address serves as a key
    Item item;
} Entry;

static int compare_entries(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static Item *find(const Contents *contents, const char *stick_path) {
    char *folded = fat_fold_case(stick_path);
    Entry **found = tfind(&folded, &contents->by_folded_path, compare_entries);
    free(folded);
    return found ? &(*found)->item : NULL;
}

bool contents_has(const Contents *contents, const char *stick_path) {
    return find(contents, stick_path) != NULL;
}

static void check_same(const Item *known, const Item *item, const char *shown_path) {
    if (strcmp(known->path, item->path) != 0)
        fail("%s cannot go on the stick: FAT ignores case, so %s and %s would be one", shown_path, item->path,
             known->path);
    if (!known->source != !item->source || (item->source && strcmp(known->source, item->source) != 0))
        fail("%s cannot go on the stick: %s has its place, %s", shown_path, known->source ?: "a folder",
             item->path);
}

static void add_child(Item *folder, Item *child) {
    *(folder->last_child ? &folder->last_child->next : &folder->first_child) = child;
    folder->last_child = child;
    folder->child_count++;
}

static Item *add_item(Contents *contents, Item item, const char *shown_path) {
    const char *objection = fat_objection(item.path, item.size);
    if (objection)
        fail("%s cannot go on the stick: %s", shown_path, objection);
    Item *known = find(contents, item.path);
    if (known) {
        check_same(known, &item, shown_path);
        return known;
    }
    const char *slash = strrchr(item.path, '/');
    Item *folder =
        slash ? add_item(contents, (Item){.path = strndupa(item.path, slash - item.path)}, shown_path)
              : &contents->top;

    char *staged = text_format("%s/%s", contents->root, item.path);
    require(item.source ? symlink(item.source, staged) : mkdir(staged, 0777), "write a temporary file");
    free(staged);
    Entry *entry = allocate_zeroed(sizeof *entry);
    *entry = (Entry){fat_fold_case(item.path), item};
    entry->item.path = text_format("%s", item.path);
    contents->items = reallocarray(contents->items, contents->count + 1, sizeof(Item *));
    if (!contents->items || !tsearch(entry, &contents->by_folded_path, compare_entries))
        fail("out of memory");
    add_child(folder, &entry->item);
    return contents->items[contents->count++] = &entry->item;
}

void contents_create(Contents *contents) {
    *contents = (Contents){.scratch = scratch_create(NULL), .top.path = ""};
    contents->root = text_format("%s/stick", contents->scratch);
    require(mkdir(contents->root, 0777), "create a temporary folder");
}

void contents_add_folder(Contents *contents, const char *stick_path) {
    add_item(contents, (Item){.path = (char *)stick_path}, stick_path);
}

void contents_add_text(Contents *contents, const char *stick_path, const char *text) {
    char *source = text_format("%s/text-%zu", contents->scratch, contents->count);
    write_text_file(source, text);
    add_item(contents, (Item){(char *)stick_path, source, .size = strlen(text)}, stick_path);
}

// As the kernel will: absolute, free of "." and "..", and empty for the root.
static char *resolve(const char *program_path) {
    char *path = text_format("/" STICK_PROGRAM "/%s", program_path), *rest = strdupa(program_path);
    char *end = path + (*program_path == '/' ? 0 : strlen("/" STICK_PROGRAM));
    for (const char *name; (name = strsep(&rest, "/"));) {
        if (!strcmp(name, ".."))
            end = memrchr(path, '/', end - path) ?: path;
        else if (*name && strcmp(name, ".") != 0)
            end = stpcpy(stpcpy(end, "/"), name);
    }
    *end = '\0';
    return path;
}

// NULL for a place that the machine keeps for itself.
static char *place_on_stick(const char *program_path) {
    char *path = resolve(program_path), *place = NULL;
    if (path_is_within(path, "/" STICK_PROGRAM))
        place = text_format("%s", path + 1);
    else if (!path_is_hidden(path) && !path_is_within(path, "/" STICK_JDK) &&
             !path_is_within(path, "/" STICK_OWN) && !path_is_within(path, "/" STICK_ARGUMENTS))
        place = text_format(STICK_FILES "%s", path);
    free(path);
    return place;
}

bool contents_shows(const Contents *contents, const char *program_path) {
    char *place = place_on_stick(program_path);
    bool shows = place && contents_has(contents, place);
    free(place);
    return shows;
}

static char *require_place(const char *program_path) {
    char *place = place_on_stick(program_path);
    if (!place)
        fail("%s cannot go on the stick: the machine keeps %s for itself", program_path,
             resolve(program_path));
    return place;
}

char *contents_stick_path(Contents *contents, const char *program_path) {
    for (const char *up = program_path; (up = strstr(up, "/..")); up++)
        if (up > program_path && (up[3] == '/' || !up[3]))
            add_item(contents, (Item){.path = require_place(strndupa(program_path, up - program_path))},
                     program_path);
    return require_place(program_path);
}

typedef struct {
    Contents *contents;
    const char *place; // of the top
    bool is_shown;     // the place is a program's path, and not a stick path
    FileFilter *filter;
} Walk;

static void add_found(const Walk *walk, const FTSENT *found, const char *inner_path) {
    Item item = {0};
    if (found->fts_info == FTS_F) {
        item.source = realpath(found->fts_path, NULL);
        item.size = found->fts_statp->st_size;
        if (!item.source || access(item.source, R_OK) != 0)
            fail("cannot read %s: %s", found->fts_path, strerror(errno));
        if (found->fts_level > 0 && !strcmp(item.source, walk->contents->leave_out ?: ""))
            return;
    }
    char *place = text_format("%s%s%s", walk->place, *inner_path ? "/" : "", inner_path);
    item.path = walk->is_shown ? contents_stick_path(walk->contents, place) : place;
    add_item(walk->contents, item, found->fts_path);
}

static bool is_passed_by(const Walk *walk, const FTSENT *found, const char *inner_path) {
    if (found->fts_level == 0 || found->fts_info == FTS_DP)
        return false;
    if (found->fts_info == FTS_SLNONE || !strcmp(found->fts_name, basename(walk->contents->scratch)))
        return true;
    return walk->filter &&
           (found->fts_name[0] == '.' ||
            (found->fts_info != FTS_D && (found->fts_info != FTS_F || !walk->filter(inner_path))));
}

static void visit(const Walk *walk, const FTSENT *found, const char *inner_path) {
    if (found->fts_info == FTS_DC)
        fail("%s cannot go on the stick: it leads to a folder that holds it", found->fts_path);
    if (found->fts_info == FTS_DEFAULT)
        fail("%s cannot go on the stick: it is neither a file nor a folder", found->fts_path);
    if (found->fts_info != FTS_F && found->fts_info != FTS_D)
        fail("cannot read %s: %s", found->fts_path, strerror(found->fts_errno ?: ENOENT));
    if (found->fts_info == FTS_F || !walk->filter || found->fts_level == 0)
        add_found(walk, found, inner_path);
}

static int compare_names(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void add_tree(const Walk *walk, const char *host_path) {
    FTS *tree = fts_open((char *[]){(char *)host_path, NULL}, FTS_LOGICAL, compare_names);
    if (!tree)
        fail("cannot read '%s': %s", host_path, strerror(errno));
    for (FTSENT *found; (found = fts_read(tree));) {
        const char *inner_path = found->fts_path + MIN(strlen(host_path), found->fts_pathlen);
        inner_path += strspn(inner_path, "/");
        if (is_passed_by(walk, found, inner_path))
            fts_set(tree, found, FTS_SKIP);
        else if (found->fts_info != FTS_DP)
            visit(walk, found, inner_path);
    }
    fts_close(tree);
}

void contents_add(Contents *contents, const char *stick_path, const char *host_path) {
    add_tree(&(Walk){contents, stick_path, false, NULL}, host_path);
}

void contents_show(Contents *contents, const char *program_path, const char *host_path, FileFilter *filter) {
    add_tree(&(Walk){contents, program_path, true, filter}, host_path);
}
