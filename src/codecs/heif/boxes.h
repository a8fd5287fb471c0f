/* The boxes of the ISO media format, of which AVIF and HEIC files are made. */
#ifndef CODECS_HEIF_BOXES_H
#define CODECS_HEIF_BOXES_H

#include <string.h>

#include "codecs/image_format.h"

enum { BOX_HEAD_SIZE = 8, BOX_VERSION_SIZE = 4, MOST_PROPERTIES = 32, LAST_PROPERTY = INT16_MAX };

struct box {
    const uint8_t *start; /* of its head: the size, then four letters */
    struct span body;
};

static inline bool box_is(struct box box, const char *type)
{
    return memcmp(box.start + 4, type, 4) == 0;
}

/* Takes the first box off `rest`. False at the end, and at a box that does not fit. */
bool box_next(struct span *rest, struct box *box);

/* The body of the first box of this type, or an empty one. */
struct span box_find(struct span boxes, const char *type);

/* Takes a number of up to four bytes off `rest`. Past the end, it is 0. */
uint32_t box_take_number(struct span *rest, size_t size);

/* Takes the version off a box whose items' ids have 2 or 4 bytes by that, and gives which. */
size_t box_take_id_size(struct span *body);

/* Whether a file that starts so lists one of the brands, which are parted by spaces. */
bool heif_has_brand(struct span head, const char *brands);

/* The boxes in a file's "meta", which describe its items. */
struct heif_meta {
    struct span boxes; /* a copy in the reader's arena; empty if it has none */
    uint64_t offset;   /* of those in the file */
    bool has_movie;
};

/* Fails if the file is cut short, which the libraries notice late or not at all. */
enum imgpre_status heif_read_meta(struct reader *reader, struct heif_meta *meta);

uint32_t heif_primary_item(struct span meta);

/* The first item that this one is made from; or else itself. */
uint32_t heif_first_tile(struct span meta, uint32_t item);

/* The boxes of every item's properties, which are numbered from 1. */
struct span heif_all_properties(struct span meta);

struct association {
    uint32_t item;
    uint32_t property; /* 0 for none */
    struct span bytes; /* that state the property */
};

typedef void association_visitor(void *context, struct association association);

void heif_visit_associations(struct span meta, association_visitor *visit, void *context);

struct heif_properties {
    struct box at[MOST_PROPERTIES];
    size_t count;
};

/* Those of one item, in the order in which they apply. */
void heif_list_properties(struct span meta, uint32_t item, struct heif_properties *properties);

/* Whether there is an auxiliary picture that is not alpha: a depth map, a gain map or a matte. */
bool heif_has_maps(struct span meta);

#endif
