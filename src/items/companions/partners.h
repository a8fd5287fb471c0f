/* Files in a tree of their own that belong to items by path and stem, as "a/b.png" to "a/b.jpg". */
#ifndef ITEMS_COMPANIONS_PARTNERS_H
#define ITEMS_COMPANIONS_PARTNERS_H

#include "items/list.h"
#include "items/names.h"
#include "items/observer.h"

/* Zero it, and open it. Call partners_free whatever the result. */
struct partners {
    const char *folder;
    struct item_list files; /* named by their paths below the folder; item_open opens them */

    struct name_set stems;
    struct buffer matches; /* for each stem */
};

/* Lists the files below `folder`, which is borrowed, that `takes` takes. */
enum imgpre_status partners_open(struct partners *partners, const char *folder,
                                 bool (*takes)(const char *file_name),
                                 const struct observer *observer, struct imgpre_error *error);

/* The same in a zip or a plain tar, or in a folder of one. A NULL `takes` takes images. */
enum imgpre_status partners_open_archive(struct partners *partners, const char *path,
                                         bool (*takes)(const char *file_name),
                                         const struct observer *observer,
                                         struct imgpre_error *error);

/* In place of those, for one whose `folder` and `files` the caller has filled. */
enum imgpre_status partners_index(struct partners *partners, struct imgpre_error *error);

/* *file is NULL if the item has none. Fails if it has two. Threads may call this at once. */
enum imgpre_status partners_find(const struct partners *partners, const char *item_name,
                                 const struct item **file, struct imgpre_error *error);

void partners_free(struct partners *partners);

#endif
