/* The index of a multi-picture JPEG: what follows "MPF" in its segment. */
#ifndef CODECS_JPEG_MPF_H
#define CODECS_JPEG_MPF_H

#include "io/source.h"

#define MPF_PREFIX "MPF"

struct mpf_picture {
    int class;
    uint64_t offset; /* from the start of the index */
};

/* False if it lists no such picture. Number 0 is the one that holds the index. */
bool mpf_find_picture(struct span index, uint64_t number, struct mpf_picture *picture);

/* Whether the index at `offset` lists frames, and not only previews or gain maps. */
bool mpf_lists_frames(struct source *source, uint64_t offset, struct span index);

#endif
