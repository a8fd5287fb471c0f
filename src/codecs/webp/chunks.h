/*
 * A WebP file's chunks, and the frames among them. libwebp's demuxer would want the whole file for
 * each frame, and refuses all of them for the damage of one.
 */
#ifndef CODECS_WEBP_CHUNKS_H
#define CODECS_WEBP_CHUNKS_H

#include "codecs/image_format.h"

enum { WEBP_FIRST_CHUNK = 12, WEBP_CHUNK_HEADER_SIZE = 8, WEBP_NAME_SIZE = 4 };

struct webp_chunk {
    char name[WEBP_NAME_SIZE + 1]; /* empty past the last */
    uint64_t offset, size;         /* of its data, which may reach past the file's end */
};

/* Where the chunks end, as the file's header has it. */
enum imgpre_status webp_find_end(struct reader *reader, uint64_t *end);

/* Moves on from `chunk`, or if that is zeroed to the first. Passes over frames that are listed. */
enum imgpre_status webp_next_chunk(struct reader *reader, struct webp_chunk *chunk);

/* Lists none of a still image. */
enum imgpre_status webp_list_frames(struct reader *reader, struct frame_list *list);

/* Gives the reader the shape of an animation's canvas. */
enum imgpre_status webp_read_canvas(struct reader *reader);

#endif
