/* Opening an image of any format. */
#ifndef CODECS_OPEN_H
#define CODECS_OPEN_H

#include "codecs/image_format.h"

/* The bytes that tell any format. */
enum { FORMAT_HEAD_SIZE = 512 };

/*
 * Finds the format from the bytes, reads the header and checks the size against max_pixels.
 * A refusal says what the file is instead. Call reader_close whatever the result.
 */
enum imgpre_status reader_open(struct reader *reader);

/*
 * In place of reader_open: fills a list that has its limit. A format that cannot pick among frames
 * leaves it empty.
 */
enum imgpre_status reader_list_frames(struct reader *reader, struct frame_list *list);

#endif
