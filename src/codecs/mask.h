/* Masks that are not stored as one channel of u8 or u16. */
#ifndef CODECS_MASK_H
#define CODECS_MASK_H

#include "codecs/image_format.h"

/*
 * For a reader that its format has opened. Only the pixels can show whether colours are all gray,
 * and which labels floats hold, so such a mask is decoded here, into reader->decoded.
 */
enum imgpre_status mask_open(struct reader *reader);

#endif
