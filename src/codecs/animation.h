/* Composing the frames of an animation on its canvas, as a viewer shows them. */
#ifndef CODECS_ANIMATION_H
#define CODECS_ANIMATION_H

#include "codecs/image_format.h"

/* Fills `patch`, which has the frame's rectangle, with its RGBA bytes. */
typedef enum imgpre_status patch_decoder(struct reader *reader, const struct frame *frame,
                                         const struct view *patch);

/*
 * For `start`, when the reader has a list of frames: gives the chosen one in the reader's shape,
 * which is RGB or RGBA bytes. The canvas starts as transparent black, and lasts while the reader is
 * open. Only the frames that the playback has not drawn yet, and that still show, are decoded.
 */
enum imgpre_status animation_compose(struct reader *reader, patch_decoder *decode,
                                     struct view *canvas);

#endif
