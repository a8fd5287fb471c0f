/* Reads one JPEG with the fast path and with libjpeg alone, for the unit test and the fuzzer. */
#ifndef TESTS_UNIT_JPEG_RIVALS_H
#define TESTS_UNIT_JPEG_RIVALS_H

#include "base/parallel.h"
#include "codecs/jpeg/decoder.h"
#include "decoding.h"

/* Where the size is stated, even the shortest files take the fast path. */
enum { USUAL_STRETCH = 64 << 10 };

struct way {
    uint64_t crop_seed; /* 0 for the whole image */
    int reduction, strip_rows, threads;
    size_t stretch_size;
    bool everything;
    enum cpu cpu;
};

struct outcome {
    enum imgpre_status status;
    struct imgpre_error error;
    struct reader reader;
    struct view pixels; /* the rows that were delivered */
    bool stayed_fast;
};

enum rivalry { RIVALS_DIFFER, SAME_BY_LIBJPEG, SAME_BY_FAST_PATH };

static inline bool is_jpeg(struct span file)
{
    const struct image_format *format = image_format_of(file);

    return format && format->reading == &jpeg_reading;
}

static inline struct way random_way(uint64_t *random)
{
    return (struct way){
        .crop_seed = random_below(random, 3) ? hash_mix(++*random) : 0,
        .reduction = random_below(random, 3) ? 1 : 2 << random_below(random, 3),
        .strip_rows = 1 + random_below(random, 40),
        .threads = random_below(random, 4) ? 1 : 2 + random_below(random, 2),
        .stretch_size =
            random_below(random, 4) ? (size_t)16 << random_below(random, 9) : USUAL_STRETCH,
        .everything = random_below(random, 4) == 0,
        .cpu = random_below(random, 4) ? cpu_detect() : CPU_C,
    };
}

static inline enum imgpre_status read_in_way(struct outcome *outcome, struct way way)
{
    struct reader *reader = &outcome->reader;

    TRY(reader_open(reader));
    if (way.reduction > 1)
        jpeg_reading.reduce(reader, way.reduction);

    struct rect region = shape_rect(reader->info.shape);
    struct view all;

    if (way.crop_seed)
        region = random_region(&way.crop_seed, region);
    TRY(jpeg_reading.start(reader, &region));
    TRY(view_alloc(&all, reader->arena, region, shape_pixel_size(reader->info.shape),
                   reader->error));
    for (int y = region.y; y < rect_bottom(region); y += way.strip_rows) {
        int bottom = min_int(y + way.strip_rows, rect_bottom(region));
        struct view strip = view_part(&all, rect_rows(region, y, bottom));

        TRY(jpeg_reading.read(reader, &strip));
        outcome->pixels = view_part(&all, rect_rows(region, region.y, bottom));
    }
    return jpeg_reading.finish(reader);
}

static inline void read_rival(struct outcome *outcome, struct span file, struct way way,
                              bool libjpeg_only, struct arena *arena)
{
    struct dsp dsp;
    struct source source = { 0 };
    struct parallel_scope scope;

    dsp_init(&dsp, way.cpu);
    source_open_memory(&source, file.data, file.size);
    *outcome = (struct outcome){
        .reader = { .source = &source,
                    .options = { .max_pixels = 1 << 20,
                                 .everything = way.everything,
                                 .libjpeg_only = libjpeg_only,
                                 .jpeg_stretch_size = way.stretch_size },
                    .arena = arena,
                    .dsp = &dsp,
                    .error = &outcome->error,
                    .threads = way.threads },
    };
    parallel_enter(&scope);
    outcome->status = read_in_way(outcome, way);
    parallel_leave(&scope);

    const struct jpeg_decoder *decoder = outcome->reader.state;

    outcome->stayed_fast = decoder && decoder->fast;
    reader_close(&outcome->reader);
}

/* Compares the verdict, its words, and each row that both delivered. `file` starts as a JPEG. */
static inline enum rivalry compare_rivals(struct span file, struct way way, struct arena *arena)
{
    struct outcome expected;
    struct outcome actual;

    arena_reset(arena);
    read_rival(&expected, file, way, true, arena);
    read_rival(&actual, file, way, false, arena);
    if (expected.stayed_fast || actual.status != expected.status ||
        strcmp(actual.reader.warning, expected.reader.warning) != 0 ||
        (actual.status != IMGPRE_OK && strcmp(actual.error.message, expected.error.message) != 0) ||
        (actual.status == IMGPRE_OK &&
         memcmp(&actual.pixels.rect, &expected.pixels.rect, sizeof(struct rect)) != 0))
        return RIVALS_DIFFER;

    struct rect both = actual.pixels.rect;

    both.height = min_int(both.height, expected.pixels.rect.height);
    if (!same_pixels(&actual.pixels, &expected.pixels, both))
        return RIVALS_DIFFER;
    return actual.stayed_fast ? SAME_BY_FAST_PATH : SAME_BY_LIBJPEG;
}

#endif
