/* What a JPEG holds beside its picture. */
#ifndef CODECS_JPEG_SEGMENTS_H
#define CODECS_JPEG_SEGMENTS_H

#include "codecs/image_format.h"

#define XMP_PREFIX "http://ns.adobe.com/xap/1.0/"

/*
 * Walks the whole file for EXIF, XMP and extras, so libjpeg must hold no part of the source. What
 * follows the end marker, such as a motion photo's video, is an extra with that marker's number.
 */
enum imgpre_status jpeg_gather_segments(struct reader *reader);

#endif
