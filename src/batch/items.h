/* Finding the items of a run. */
#ifndef BATCH_ITEMS_H
#define BATCH_ITEMS_H

#include "base/arena.h"
#include "batch/file_id.h"
#include "batch/observer.h"
#include "batch/options.h"
#include "formats/source.h"

struct item {
    const char *name;
    const char *path; /* NULL for standard input */
};

struct item_list {
    struct arena text;
    struct buffer items; /* of struct item */
    size_t count;
    size_t passed_over;  /* files in folders that have no image's extension */
    bool has_collection; /* some input was a folder or a list, rather than one image */
    struct buffer standard_input;
};

/* Fills a zeroed list. A file that cannot be opened is listed all the same, and fails later. */
enum imgpre_status item_list_find(struct item_list *list, const struct batch_options *options,
                                  const struct observer *observer, struct imgpre_error *error);
void item_list_free(struct item_list *list);

/* Copies both texts, sharing the bytes where the name is the end of the path. */
enum imgpre_status item_list_add(struct item_list *list, const char *name, const char *path,
                                 struct imgpre_error *error);

static inline struct item *item_list_at(const struct item_list *list, size_t index)
{
    return (struct item *)list->items.data + index;
}

/* Threads may call this at once. */
enum imgpre_status item_open(const struct item_list *list, const struct item *item,
                             struct source *source, struct imgpre_error *error);

/* True if a walk takes a file of this name. */
bool has_image_extension(const char *name);

/* True if a walk leaves out a file or folder of this name. */
bool is_hidden_name(const char *name);

struct walk {
    struct item_list *list;
    const char *name_prefix;   /* empty, or ends in a slash */
    struct file_id own_output; /* a folder that is never entered */
    const struct observer *observer;
    struct imgpre_error *error;
};

/* Adds the images below `folder`, in the bytewise order of their names. */
enum imgpre_status walk_folder(const struct walk *walk, const char *folder);

#endif
