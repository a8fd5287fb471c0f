/* Where an item is, in a form that can outlive its task. */
#ifndef ITEMS_WHEREABOUTS_H
#define ITEMS_WHEREABOUTS_H

#include "items/archives/member.h"
#include "items/list.h"

/* An item from a pipe has only a name. */
struct whereabouts {
    const char *name;
    const char *path;    /* of a file of its own, or NULL */
    const char *archive; /* the path of the archive that holds it, or NULL */
    bool is_frame;
    size_t frame;
};

static inline struct whereabouts whereabouts_of(const struct item *item)
{
    return (struct whereabouts){ item->name, item->path,
                                 item->member ? item->member->archive : NULL, item->frame != NULL,
                                 item->frame ? item->frame->index : 0 };
}

#endif
