/* The items of a run. */
#ifndef ITEMS_LIST_H
#define ITEMS_LIST_H

#include "base/arena.h"
#include "base/name_set.h"
#include "items/piped_input.h"

struct frame_list;

/* What makes an item of a page or frame. Its name is the file's, with a number after the stem. */
struct item_frame {
    const struct frame_list *list;
    size_t index;
    const char *file_name;
    bool is_first, is_last; /* of those that are taken from the file */
};

/* What --frames takes of each file, with both ends. */
struct frame_range {
    bool is_set;
    size_t first, last;
    size_t limit; /* on the frames that a file has */
    bool is_shuffled;
};

struct item {
    const char *name;
    const char *path;               /* NULL unless it is a file of its own */
    const struct member *member;    /* NULL unless it is in an archive */
    const struct item_frame *frame; /* NULL unless it is one of its file's several */
};

static inline const char *item_file_name(const struct item *item)
{
    return item->frame ? item->frame->file_name : item->name;
}

/* Whether the item before it in the list is of the same file. */
static inline bool item_is_later_frame(const struct item *item)
{
    return item->frame && !item->frame->is_first;
}

/* With a stream for input there are no items here: they come from `piped`, one by one. */
struct item_list {
    struct arena text;
    struct buffer items; /* of struct item */
    size_t count;
    size_t passed_over;          /* files in folders and archives that have no image's extension */
    size_t archives_passed_over; /* among those */
    bool has_collection;         /* some input was a folder, an archive or a list, not one image */
    bool holds_output;           /* a walk met the output folder, and passed over it */
    struct piped_input piped;
    struct companion_rules rules;
    struct frame_range range;
    struct buffer top_folders; /* of struct item: what could be a class, even if it gave no item */

    struct buffer archives; /* their paths */
    const char *compressed; /* the path of one that can be read only in order, or NULL */
    struct shelf shelf;
    struct arena members;
    struct name_set phrases; /* the texts that members share */
};

void item_list_free(struct item_list *list);

/* Copies both texts, sharing the bytes where the name is the end of the path. */
enum imgpre_status item_list_add(struct item_list *list, const char *name, const char *path,
                                 struct imgpre_error *error);

/* Notes a folder, or a link that may have meant one, unless its name lies below another. */
enum imgpre_status item_list_note_folder(struct item_list *list, const char *name, const char *path,
                                         struct imgpre_error *error);

static inline struct item *item_list_at(const struct item_list *list, size_t index)
{
    return (struct item *)list->items.data + index;
}

/* Threads may call this at once. */
enum imgpre_status item_open(const struct item_list *list, const struct item *item,
                             struct source *source, struct imgpre_error *error);

#endif
