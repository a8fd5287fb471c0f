/*
 * libjpeg's decoder, held to a stricter standard. It only warns of most damage, and says nothing of
 * some; here damage fails, and a blemish that harms no pixel is at most a warning.
 */
#ifndef CODECS_JPEG_DECODER_H
#define CODECS_JPEG_DECODER_H

#include "codecs/jpeg/input.h"

struct jpeg_decoder {
    struct jpeg_decompress_struct codec; /* first, so that callbacks can find the rest */
    struct jpeg_trap trap;
    struct jpeg_input input;
    struct jpeg_progress_mgr progress;
    bool has_multiple_scans;
    int stray_bytes;    /* after a complete scan */
    int leftover_bytes; /* of the restart interval that is ending */
    bool is_collecting; /* those, which makes libjpeg warn */
    const char *warning;
    JSAMPROW spare_row; /* for CMYK, and for a row that nobody wants */

    /* While the fast path has the image, the codec waits at its first row. */
    struct jpeg_fast_rows *fast;
    struct rect region;
};

/* `decoder` must be zeroed. Destroy its codec whatever the result. */
enum imgpre_status jpeg_decoder_read_header(struct jpeg_decoder *decoder, struct reader *reader);

/* A file with several scans is read to its end here. */
enum imgpre_status jpeg_decoder_start(struct jpeg_decoder *decoder);

/* Once started. A progressive file may leave out bands or bits. */
bool jpeg_has_every_scan(const struct jpeg_decompress_struct *codec);

/* Whether the last rows must be decoded too, as no end marker vouches that they are there. */
enum imgpre_status jpeg_decoder_must_read_on(struct reader *reader, bool *must);

/* Checks what follows the rows that were read. The reader's state is the decoder. */
enum imgpre_status jpeg_decoder_finish(struct reader *reader);

#endif
