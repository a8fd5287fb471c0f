/*
 * libheif is shown a simpler copy of a file's "meta", for two faults of its older versions.
 *
 * Since iOS 18, a photo's EXIF and maps refer both to the picture and to its HDR rendition, which
 * libheif before 1.18 refuses. So each keeps one target, if possible the primary item.
 *
 * Asked to leave a picture as it is stored, libheif 1.15 still crops and turns its alpha. So no
 * item keeps a crop, a turn or a mirror.
 */
#ifndef CODECS_HEIC_SIMPLIFY_H
#define CODECS_HEIC_SIMPLIFY_H

#include "io/source.h"

/* Edits the boxes where they lie. Their total size stays. */
void heic_simplify(uint8_t *meta, size_t size);

#endif
