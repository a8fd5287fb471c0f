/* libavif and libheif decode whole pictures, to RGB or RGBA at the file's own depth. */
#ifndef CODECS_HEIF_PICTURE_H
#define CODECS_HEIF_PICTURE_H

#include "codecs/heif/framing.h"
#include "codecs/stored_samples.h"

struct heif_picture {
    /* From the header. */
    struct extent size;
    struct framing framing;
    int bits;
    bool is_gray, has_alpha, is_premultiplied;

    struct view pixels; /* once it is decoded */
    struct levels levels;
};

/* Checks the stored size against --max-pixels, and starts the framing. */
enum imgpre_status heif_picture_set_size(struct heif_picture *picture, struct reader *reader,
                                         int64_t width, int64_t height);

/* Gives the reader its shape, depth and orientation. */
enum imgpre_status heif_picture_describe(struct heif_picture *picture, struct reader *reader);

/* What the library is to deliver. */
struct shape heif_picture_decoded_shape(const struct heif_picture *picture);

/* For `read`. */
void heif_picture_read(const struct heif_picture *picture, const struct reader *reader,
                       const struct view *rows);

#endif
