/*
 * Since iOS 18, a photo's EXIF and maps refer both to the picture and to its HDR rendition, and
 * libheif before 1.18 refuses such a file. So it is shown a copy in which each has one target.
 */
#ifndef CODECS_HEIC_REFERENCES_H
#define CODECS_HEIC_REFERENCES_H

#include "io/source.h"

/* Edits the boxes of a "meta", whose size stays. The primary item is the target that is kept. */
void heic_narrow_references(uint8_t *meta, size_t size);

#endif
