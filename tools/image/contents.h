// What goes on a stick, as a tree, and for jdeps in a temporary folder as links to the files themselves.
//
// A stick path starts at the stick's root, without a slash. Whatever FAT cannot hold ends the command.
#pragma once

#include "tools/support.h"

typedef struct Item {
    char *path;   // on the stick
    char *source; // the real path of the host's file; NULL for a folder
    size_t size;
    struct Item *first_child, *last_child, *next; // in the order in which they were added
    size_t child_count;
} Item;

typedef struct {
    char *scratch; // for anyone's temporary files
    char *root;    // the stick's, in `scratch`
    Item top;      // the root folder, which is not among the items
    Item **items;  // a folder comes before what it holds
    size_t count;
    void *by_folded_path;  // a tree of <search.h>
    const char *leave_out; // the real path of the image that is being replaced, or NULL
} Contents;

// Chooses among the files in a folder, by their path from there.
typedef bool FileFilter(const char *path);

void contents_create(Contents *contents);
bool contents_has(const Contents *contents, const char *stick_path);
void contents_add_folder(Contents *contents, const char *stick_path);
void contents_add_text(Contents *contents, const char *stick_path, const char *text);
// A file, or a folder with all that it holds. Symbolic links are followed.
void contents_add(Contents *contents, const char *stick_path, const char *host_path);

// The rest take a path as the program will use it: absolute, or from its working directory.
// With a `filter`, hidden and unreadable folders are passed by, and so are those with no chosen file.
void contents_show(Contents *contents, const char *program_path, const char *host_path, FileFilter *filter);
bool contents_shows(const Contents *contents, const char *program_path);
// Also adds the folders that the path leaves again by "..".
char *contents_stick_path(Contents *contents, const char *program_path);
