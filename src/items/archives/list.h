/* Listing an archive file, as a folder is walked. */
#ifndef ITEMS_ARCHIVES_LIST_H
#define ITEMS_ARCHIVES_LIST_H

#include "items/list.h"
#include "items/observer.h"

struct archive_input {
    const char *path;
    enum archive_kind kind;
    const char *title;               /* the name under which damage is reported */
    const char *folder;              /* the one inside it to take, or "" */
    const char *name_prefix;         /* empty, or ends in a slash */
    const struct observer *observer; /* may be NULL */
    bool will_be_read; /* every member, so that those of a compressed tar are worth keeping */
};

/* KIND_OTHER also if the file cannot be read. */
enum archive_kind archive_kind_at(const char *path);

/* For a path that goes on inside a file, as "a.zip/train" does: the length of the file's, or 0. */
size_t archive_path_length(const char *path);

/* Adds the archive's images, in its order. */
enum imgpre_status list_archive(struct item_list *list, const struct archive_input *input,
                                struct imgpre_error *error);

#endif
