/* A file that cat has made of several images. Only standard input is read as a stream. */
#ifndef CODECS_NEXT_IMAGE_H
#define CODECS_NEXT_IMAGE_H

#include "codecs/image_format.h"

/* Warns if a JPEG or a PNG starts at `end`, where the reader's own image has ended. */
void note_next_image(struct reader *reader, uint64_t end);

/* The same after a JPEG whose decoder stopped at `offset`: in its last scan, or past its end. */
void note_image_after_jpeg(struct reader *reader, uint64_t offset);

#endif
