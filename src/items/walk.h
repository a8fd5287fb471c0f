/* Listing the files of one kind below a folder. */
#ifndef ITEMS_WALK_H
#define ITEMS_WALK_H

#include "io/file_id.h"
#include "items/list.h"
#include "items/observer.h"

enum { MOST_SHUNNED = 3 };

struct walk {
    struct item_list *list;
    bool (*takes)(const char *file_name);
    const char *name_prefix;              /* empty, or ends in a slash */
    struct file_id shunned[MOST_SHUNNED]; /* folders that are never entered; first the output */
    int threads;                          /* that read folders; 0 means 1 */
    const struct observer *observer;
    struct imgpre_error *error;
};

/* Adds the files that it takes below `folder`, in the bytewise order of their names. */
enum imgpre_status walk_folder(const struct walk *walk, const char *folder);

#endif
