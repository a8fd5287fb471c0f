/* The entries of folders, read ahead of the walk: a cold or remote disk answers many at once. */
#ifndef ITEMS_FOLDER_LISTING_H
#define ITEMS_FOLDER_LISTING_H

#include "base/buffer.h"

struct folder_entry {
    const char *name;
    unsigned char type; /* as in struct dirent */
};

struct folder_listing {
    struct buffer entries; /* for each its type, and then its name with a zero after it */
    int open_errno, read_errno;
};

/* Leaves hidden names out. A lack of memory shows in listing->entries. */
void folder_listing_read(struct folder_listing *listing, const char *path);

/* Gives the entry at *position, which starts at zero, and moves on. False at the end. */
bool folder_listing_next(const struct folder_listing *listing, size_t *position,
                         struct folder_entry *entry);

/* Some subfolders of one listing, which starts zeroed. */
struct subfolders {
    struct buffer at;
    size_t next;
};

/*
 * The listing of the subfolder that is at `path`, and at `position` of `parent`. Ask in order:
 * those that follow are read with it, on `threads`. NULL if memory runs out.
 */
const struct folder_listing *subfolders_get(struct subfolders *subfolders,
                                            const struct folder_listing *parent, size_t position,
                                            const char *path, int threads);

void subfolders_free(struct subfolders *subfolders);

#endif
