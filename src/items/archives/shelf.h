/*
 * Listing a compressed tar inflates it. The shelf keeps what that gave, in a temporary file with no
 * name, so that it need not be inflated again. What does not fit is read from the tar after all.
 */
#ifndef ITEMS_ARCHIVES_SHELF_H
#define ITEMS_ARCHIVES_SHELF_H

#include "base/buffer.h"

/* It starts zeroed, and must not move once it holds something. */
struct shelf {
    bool is_tried, is_open;
    int fd;
    uint64_t size, capacity;
};

/* Opens the shelf, the first time. */
bool shelf_has_room(struct shelf *shelf, uint64_t size);

/* Adds the bytes at shelf->size. If it fails, the shelf takes nothing more. */
bool shelf_add(struct shelf *shelf, const struct buffer *bytes);

/* Replaces `out`. Threads may call this at once. */
enum imgpre_status shelf_read(const struct shelf *shelf, uint64_t offset, size_t size,
                              struct buffer *out, struct imgpre_error *error);

void shelf_close(struct shelf *shelf);

#endif
