/* Joins TIFFs that our writer made into the pages of one, which is written strictly in order. */
#ifndef CODECS_TIFF_JOIN_H
#define CODECS_TIFF_JOIN_H

#include "codecs/ifd.h"
#include "io/sink.h"

/* Set the first two, and zero the rest. */
struct tiff_joiner {
    struct sink *sink;     /* empty */
    size_t expected_pages; /* with the size of the first, this tells whether BigTIFF is needed */

    size_t pages;
    struct ifd_style style;
};

enum imgpre_status tiff_joiner_add(struct tiff_joiner *joiner, struct span page,
                                   struct imgpre_error *error);

/* After at least one page. */
enum imgpre_status tiff_joiner_finish(struct tiff_joiner *joiner, struct imgpre_error *error);

#endif
