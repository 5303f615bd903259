// Demand paging of mapped files.
//
// A window is a range of addresses that shows a file from its start. All shared mappings of a file are parts
// of one window, so they see each other's stores without any page being mapped twice. Pages come in chunks:
// read-only when first touched, writable and dirty after the first store, and evicted when they hold too much
// of memory. Until that store, a file in memory shows its own frames. An access to a page that lies beyond
// the end of the file, or cannot be read, is lent zeros, and is reported by fault_report_lost_page. Nothing
// here blocks.
#pragma once

#include "kernel/files/mount.h"

typedef struct Window Window;

// Changed only with both the pager's lock and the inode's.
typedef struct {
    Mount *mount;
    Window *windows;
    uint64_t size;
} PagedFile;

typedef struct {
    PagedFile *file;
    File *opener; // which the window keeps open, for `handle`
    FileHandle handle;
    uint64_t end; // of the part that is mapped
    bool is_shared, is_writable;
} WindowRequest;

// These two need the inode's lock. Each returns, in `*unused` or as its result, a file for the caller to
// release once it has dropped that lock, or NULL.
Status pager_acquire_window(const WindowRequest *request, Window **acquired, File **unused);
File *pager_release_window(Window *window);
char *pager_window_start(const Window *window);

bool pager_contains(const void *address);
// For an address that the pager contains: a new reference to the file of its window, or NULL.
File *pager_opener_at(const void *address);
// Once a lost page has been dealt with: makes the next access to it a reported one again.
void pager_guard_ends(void);

// These keep windows and the file's contents in step.
Status pager_write_back(PagedFile *file, uint64_t offset, size_t size);
Status pager_write(PagedFile *file, FileHandle handle, Transfer *transfer);
void pager_resize(PagedFile *file, uint64_t size);
void pager_write_back_all(void);
