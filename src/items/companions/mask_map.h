/* --mask-map: the label that each id, or each colour, of a mask becomes. */
#ifndef ITEMS_COMPANIONS_MASK_MAP_H
#define ITEMS_COMPANIONS_MASK_MAP_H

#include "base/buffer.h"
#include "base/image.h"

enum { LARGEST_MASK_LABEL = UINT16_MAX };

struct mask_map_entry {
    uint32_t from; /* an id, or 0xRRGGBB */
    uint16_t to;
};

/* Zero it, and read it. Call mask_map_free whatever the result. */
struct mask_map {
    struct buffer entries; /* in the order of `from`, once it is read */
    bool has_colors;       /* and no ids */
    bool has_rest;         /* a row "*" gives all that is not listed the label `rest` */
    uint16_t rest;
    uint16_t largest; /* of all the labels that it gives */
};

/* Reads a table or a JSON object. Messages start with the path, and the line if there is one. */
enum imgpre_status mask_map_read(struct mask_map *map, const char *path,
                                 struct imgpre_error *error);
void mask_map_free(struct mask_map *map);

uint64_t mask_map_hash(const struct mask_map *map);

/*
 * Makes `labels` in `arena`, of one channel. `mask` is one channel of ids or, for a map of colours,
 * an 8-bit picture. An id that is not listed stays as it is; such a colour is a failure.
 */
enum imgpre_status mask_map_apply(const struct mask_map *map, const struct image *mask,
                                  struct image *labels, struct arena *arena,
                                  struct imgpre_error *error);

static inline int compare_mask_map_entries(const void *a, const void *b)
{
    uint32_t left = ((const struct mask_map_entry *)a)->from;
    uint32_t right = ((const struct mask_map_entry *)b)->from;

    return (left > right) - (left < right);
}

#endif
