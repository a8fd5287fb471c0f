/* Feeds libjpeg from a source's buffer, without a copy, and notes the metadata on the way. */
#ifndef CODECS_JPEG_INPUT_H
#define CODECS_JPEG_INPUT_H

#include "codecs/exif.h"
#include "codecs/jpeg/format.h"

/* Where one segment's share of the ICC profile lies in the file. */
struct icc_piece {
    uint64_t offset; /* 0 until it is found */
    size_t size;
};

struct jpeg_input {
    struct jpeg_source_mgr manager;
    struct source *source;
    struct jpeg_trap *trap;
    uint64_t next_offset; /* of the byte after those that libjpeg holds */
    bool ran_out;         /* libjpeg asked for more than there is, and got an end marker */

    struct exif exif;
    bool has_more_pictures; /* previews and gain maps too */
    bool has_more_frames;
    int icc_piece_count;
    struct icc_piece icc_pieces[UINT8_MAX];
};

/* `input` must be zeroed, and the codec's `err` a struct jpeg_trap. */
void jpeg_input_attach(struct jpeg_input *input, j_decompress_ptr codec, struct source *source);

/* The offset of the next byte that libjpeg will read. */
uint64_t jpeg_input_position(const struct jpeg_input *input);

/* The two bytes before offset `end`, as a big-endian number. */
unsigned jpeg_input_pair_before(struct jpeg_input *input, uint64_t end);

/* The ICC profile, in `arena`. Empty if there is none, or if a piece of it is missing. */
enum imgpre_status jpeg_input_join_icc(const struct jpeg_input *input, struct arena *arena,
                                       struct span *profile);

#endif
