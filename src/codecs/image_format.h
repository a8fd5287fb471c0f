/*
 * Image formats: a reader and a writer of rows for each, behind one table.
 * Calls on one reader or writer never overlap, but may come from different threads. A reader's
 * `read` and a writer's `write` run at the same time, so those two must not use the arena.
 */
#ifndef CODECS_IMAGE_FORMAT_H
#define CODECS_IMAGE_FORMAT_H

#include "base/image.h"
#include "codecs/frames.h"
#include "codecs/metadata.h"
#include "io/sink.h"
#include "io/source.h"

struct dsp;
struct library;
struct profile;

/* What is in the file and is not read. Thumbnails and the levels of a pyramid do not count. */
struct dropped {
    bool pages, frames, bands;
};

/* NULL if nothing is. */
static inline const char *dropped_text(struct dropped dropped)
{
    if (dropped.pages)
        return "it has several pages, and only the first is read";
    if (dropped.frames)
        return "it has several frames, and only the first is read";
    return dropped.bands ? "it has bands beside its colours and alpha, which are not read" : NULL;
}

struct image_info {
    struct shape shape; /* of the decoded rows, before orientation */
    struct metadata metadata;
    int stored_bits; /* per sample or index, in the file */
    bool is_cmyk, is_palette, is_lossy;
    struct span ink_profile; /* the ICC profile of CMYK, which the decoded pixels have left */
    bool has_more_frames;    /* any other image, a preview too */
    struct dropped dropped;
    const char *unkept; /* NULL, or what else no writer would put back, as in "its alpha" */
    struct label_range labels;
};

/* Gives an image that has its shape the file's ICC profile, if that is for such pixels. */
void image_info_place_profile(struct image_info *info, struct span icc);

struct read_options {
    uint64_t max_pixels;
    bool mask;       /* palette indices or unscaled gray values, in one channel: see mask.h */
    bool everything; /* never stop before the end of the image's data */
    bool metadata;   /* also EXIF, XMP and extras, and what is `unkept` */
    bool libjpeg_only;
    const bool *unused_channels; /* if not NULL: those of MAX_CHANNELS that need not be decoded */
    size_t jpeg_stretch_size;    /* in bytes, for tests; 0 lets the reader choose */
};

struct reader {
    /* Set by the caller, with the rest zeroed. */
    struct source *source;
    struct read_options options;
    struct frame_choice frame;
    struct arena *arena; /* lives until after reader_close */
    const struct dsp *dsp;
    struct imgpre_error *error;        /* never NULL */
    const struct profile *ink_profile; /* once it is open: converts CMYK, in place of a formula */
    int threads; /* that the format may use; set before `start`, and only lowered after it */

    /* Set by the format. */
    const struct image_format *format;
    struct image_info info;
    struct view decoded;  /* all of a mask that had to be read at once; the format is then done */
    bool is_junk;         /* it was refused, and is no sound file of another kind either */
    uint64_t page_offset; /* of what describes the page that is read, if the format has pages */
    bool uses_threads;    /* in `read` */
    char warning[128];    /* a blemish that the user should hear of, or empty */
    void *state;          /* the format's own; starts zeroed */
};

enum compression { COMPRESS_FAST, COMPRESS_SMALL };
enum subsampling { SUBSAMPLE_420, SUBSAMPLE_422, SUBSAMPLE_444 };

extern const char *const subsampling_names[];

struct write_options {
    int quality; /* 1 to 100 */
    enum compression compression;
    enum subsampling subsampling;
    bool is_progressive;
    double dpi; /* 0 keeps the original's */
};

struct writer {
    /* Set by the caller. */
    const struct image_format *format;
    const char *extension; /* one of the format's, which may pick a variant of it */
    struct sink *sink;
    struct shape shape; /* one that the format's `stored_shape` gave */
    bool is_one_bit;    /* it is one channel of bytes, of which the format may keep the top bit */
    const struct metadata *metadata;
    struct write_options options;
    struct arena *arena; /* lives until after `close` */
    const struct dsp *dsp;
    struct imgpre_error *error; /* never NULL */

    void *state; /* the format's own; starts as NULL */
};

struct image_reading {
    size_t state_size;
    /* Reads the header into reader->info. Allocates nothing that grows with the pixel count. */
    enum imgpre_status (*open)(struct reader *reader);
    /*
     * Optional: decodes up to `factor` times smaller than stored, in place of any earlier factor.
     * Updates the shape, and returns the factor used.
     */
    int (*reduce)(struct reader *reader, int factor);
    /*
     * Gets ready to decode. `region` comes in as the pixels wanted, and goes out as those that
     * will be delivered: the same or more. A format that cannot skip sets it to the whole image.
     */
    enum imgpre_status (*start)(struct reader *reader, struct rect *region);
    /* Fills `rows`: the next rows of the region, in all its columns. Every row is asked for. */
    enum imgpre_status (*read)(struct reader *reader, const struct view *rows);
    /* Optional: checks what follows the last row. */
    enum imgpre_status (*finish)(struct reader *reader);
    /* Optional. Called whenever `open` was, even if it failed. */
    void (*close)(struct reader *reader);
    /*
     * Optional, and in place of `open`, with `close` after it: adds each page or frame to the list,
     * and decodes none. `open` must then take reader->frame. Failing after some keeps those.
     */
    enum imgpre_status (*list_frames)(struct reader *reader, struct frame_list *list);
};

struct image_writing {
    bool takes_geography; /* a georeference, and a no-data value */
    bool takes_bands;     /* otherwise it only ever sees gray or RGB, with any alpha */
    /* The nearest channels and type that a file with this extension can hold. */
    struct shape (*stored_shape)(struct shape shape, const char *extension);
    enum imgpre_status (*start)(struct writer *writer);
    /* Takes the next rows, top to bottom. */
    enum imgpre_status (*write)(struct writer *writer, const struct view *rows);
    /* Optional: writes what follows the last row. The caller flushes the sink. */
    enum imgpre_status (*finish)(struct writer *writer);
    /* Optional. Called whenever `start` was, even if it failed. */
    void (*close)(struct writer *writer);
};

struct image_format {
    const char *name;              /* as in JSON and after -f: "jpeg" */
    const char *title;             /* as in messages: "JPEG" */
    const char *const *extensions; /* lower case, no dot, the usual one first; ends with NULL */
    /* `head` is the file's first 64 bytes or more, unless the file is shorter. */
    bool (*recognise)(struct span head);
    bool has_resolution;
    bool is_lossy;
    int lossless_quality; /* the --quality at which a lossy format is not; 0 if there is none */
    bool is_seldom_read;  /* by the loaders that shards are for */
    bool is_read_only;    /* it has no `writing` in any build */
    int most_bits;        /* that it writes of a u16 sample; 0 if all */
    size_t metadata_room; /* for each of EXIF and XMP, in bytes */
    /* Both are NULL in a build without the format's library, which is then named here. */
    const struct image_reading *reading;
    const struct image_writing *writing;
    const char *library;
    struct library *const *libraries; /* those to load first, ending with NULL; or NULL */
};

/* Ends with NULL. */
extern const struct image_format *const image_formats[];

/* By a file's first bytes, as `recognise` takes them. NULL if unknown. */
const struct image_format *image_format_of(struct span head);

/* By an extension in any letter case, without its dot. NULL if unknown; `spelling` may be NULL. */
const struct image_format *image_format_by_extension(const char *extension, const char **spelling);

/* Loads what the format needs, or fails and names it. Comes before any reading or writing. */
enum imgpre_status image_format_check(const struct image_format *format,
                                      struct imgpre_error *error);

/* What follows dropped_text, for a file of this format. */
static inline const char *advice_on_dropped(struct dropped dropped,
                                            const struct image_format *format)
{
    bool lacks_images = dropped.pages || dropped.frames;

    return lacks_images && format->reading->list_frames ? "; --frames all reads them" : "";
}

void reader_close(struct reader *reader);

/* Copies bytes of the source into the reader's arena, with a NUL after them. */
enum imgpre_status reader_keep_bytes(struct reader *reader, uint64_t offset, size_t size,
                                     struct span *bytes);

/* Decodes all of an open image into the reader's arena, without orientation. */
enum imgpre_status reader_read_whole(struct reader *reader, struct image *image);

/* Whether the pixels are a mask's indices into the metadata's palette. */
static inline bool writer_has_palette(const struct writer *writer)
{
    return writer->metadata->palette.count > 0 && shape_pixel_size(writer->shape) == 1;
}

/* Writes back what followed the original's end, which its reader kept as an extra of this id. */
enum imgpre_status writer_put_trailer(struct writer *writer, uint32_t id);

#endif
