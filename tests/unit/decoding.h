/* Decoding an image from memory, for the tests of the readers. */
#ifndef TESTS_UNIT_DECODING_H
#define TESTS_UNIT_DECODING_H

#include <string.h>

#include "base/hash.h"
#include "codecs/image_format.h"
#include "codecs/open.h"
#include "kernels/dsp.h"

/* Zero it, and set what is wanted. */
struct decoding {
    struct rect region; /* empty for the whole image */
    int reduction;
    bool everything;

    struct view pixels;
    bool has_warning;
    struct imgpre_error error;
    struct arena arena; /* the test frees it */
};

/* Reads in strips of an awkward height. */
static inline enum imgpre_status decode_rows(struct decoding *decoding, struct reader *reader)
{
    enum { STRIP_ROWS = 7 };

    TRY(reader_open(reader));

    const struct image_reading *reading = reader->format->reading;

    if (decoding->reduction > 1)
        reading->reduce(reader, decoding->reduction);

    struct rect region = decoding->region.width ? decoding->region : shape_rect(reader->info.shape);

    TRY(reading->start(reader, &region));
    TRY(view_alloc(&decoding->pixels, reader->arena, region, shape_pixel_size(reader->info.shape),
                   reader->error));
    for (int y = region.y; y < rect_bottom(region); y += STRIP_ROWS) {
        struct rect rows = rect_rows(region, y, min_int(y + STRIP_ROWS, rect_bottom(region)));
        struct view strip = view_part(&decoding->pixels, rows);

        TRY(reading->read(reader, &strip));
    }
    return reading->finish(reader);
}

static inline enum imgpre_status decode(struct decoding *decoding, const void *file, size_t size)
{
    struct dsp dsp;
    struct source source = { 0 };
    struct reader reader = {
        .source = &source,
        .options = { .max_pixels = 1 << 24, .everything = decoding->everything },
        .arena = &decoding->arena,
        .dsp = &dsp,
        .error = &decoding->error,
    };

    dsp_init(&dsp, cpu_detect());
    arena_reset(&decoding->arena);
    source_open_memory(&source, file, size);

    enum imgpre_status status = decode_rows(decoding, &reader);

    decoding->has_warning = reader.warning[0] != '\0';
    reader_close(&reader);
    source_free(&source);
    return status;
}

static inline bool same_pixels(const struct view *a, const struct view *b, struct rect rect)
{
    for (int y = rect.y; y < rect_bottom(rect); y++) {
        if (memcmp(view_at(a, rect.x, y), view_at(b, rect.x, y), rect.width * a->pixel_size) != 0)
            return false;
    }
    return true;
}

/* From 0 up to, but not including, `limit`. */
static inline int random_below(uint64_t *state, int limit)
{
    return (int)(hash_mix(++*state) % (uint64_t)limit);
}

static inline struct rect random_region(uint64_t *random, struct rect whole)
{
    int x = random_below(random, whole.width);
    int y = random_below(random, whole.height);
    int widest = random_below(random, 2) ? whole.width - x : min_int(3, whole.width - x);

    return (struct rect){ x, y, 1 + random_below(random, widest),
                          1 + random_below(random, whole.height - y) };
}

#endif
