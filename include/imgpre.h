/*
 * libimgpre: run imgpre's chains inside a program, with the pixels of the command line.
 *
 * Parse a chain once. Then, for each image, open it to learn the shape of the result, and run it
 * into a buffer of your own. Threads may share a chain, but each needs its own worker.
 *
 * The library never prints or exits, and has no global state. Arguments are borrowed, and only
 * `error` may be NULL unless stated.
 */
#ifndef IMGPRE_H
#define IMGPRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define IMGPRE_VERSION "1.1.0"

#define IMGPRE_MAX_RANK 8
#define IMGPRE_MAX_ARRAYS 16

#if defined(__GNUC__)
#define IMGPRE_API __attribute__((visibility("default")))
#else
#define IMGPRE_API
#endif

enum imgpre_status {
    IMGPRE_OK = 0,
    IMGPRE_ERR_DATA = 1,        /* the input is damaged */
    IMGPRE_ERR_UNSUPPORTED = 2, /* the input is of a kind that this build does not read */
    IMGPRE_ERR_SHAPE = 3,       /* a step cannot accept this image */
    IMGPRE_ERR_LIMIT = 4,       /* the input is past a stated limit, such as --max-pixels */
    IMGPRE_ERR_MEMORY = 5,      /* an allocation failed */
    IMGPRE_ERR_IO = 6,          /* reading or writing failed */
    /* These two have the numbers that callers of Ascend's aclnn operators know. */
    IMGPRE_ERR_NULL = 161001,     /* a required pointer is NULL */
    IMGPRE_ERR_ARGUMENT = 161002, /* an argument or option is invalid */
};

/* Filled when a call fails, and otherwise left alone. */
struct imgpre_error {
    char message[1024];
};

enum imgpre_dtype {
    IMGPRE_U8 = 1,
    IMGPRE_U16 = 2,
    IMGPRE_F32 = 3,
    IMGPRE_F16 = 4,
    IMGPRE_BF16 = 5,
    IMGPRE_I64 = 6,
    IMGPRE_I8 = 7,
    IMGPRE_I32 = 8,
};

/* The order of a tensor's axes. */
enum imgpre_format {
    IMGPRE_ND = 0,
    IMGPRE_NCHW = 1,
    IMGPRE_NHWC = 2,
};

/* Interleaved gray, gray + alpha, RGB or RGBA pixels, or 5 to 256 bands, in u8, u16 or f32. */
struct imgpre_pixels {
    const void *data; /* the top row, aligned for its dtype */
    ptrdiff_t stride; /* bytes from a row to the next; 0 if there is no gap */
    int width, height, channels;
    enum imgpre_dtype dtype;
};

/*
 * What imgpre_run will write: packed samples, with no gaps. Patches and tiles have the format ND
 * and one channel; their width is the tensor's last axis, and their height all the others.
 */
struct imgpre_result {
    size_t size; /* in bytes */
    int width, height, channels;
    enum imgpre_dtype dtype;
    enum imgpre_format format;       /* NHWC (interleaved pixels) unless tensorize says otherwise */
    int source_width, source_height; /* of the upright input */
    /* Row by row, maps (x, y, 1) of the upright input to the result; (0, 0) is a corner. */
    double transform[9];
};

/* One of a result's arrays, packed and row-major. A batch joins them along the first axis. */
struct imgpre_array {
    const char *name; /* "images", or one of tensorize's --arrays */
    void *data;
    size_t size; /* in bytes */
    int64_t shape[IMGPRE_MAX_RANK];
    int rank;
    enum imgpre_dtype dtype;
    bool is_ragged; /* a batch pads the other axes at their ends with zeros, to the largest */
};

/* The library owns this struct, and may add to its end. */
struct imgpre_chain_info {
    const char *recipe;      /* its steps, with any preset spelt out */
    const char *warning;     /* what the user should hear about its options, or NULL */
    const char *model_class; /* of --hf-config, such as "Qwen2VL", or NULL */
    bool is_random;          /* so that imgpre_worker_seed matters */
    bool is_mask;            /* it is for label images, under --mask */
    bool ends_in_tensorize;
};

struct imgpre_chain;
struct imgpre_worker;

/* The version of the library in use, which may be later than IMGPRE_VERSION. */
IMGPRE_API const char *imgpre_version(void);

/*
 * Parses steps as typed on the command line, such as
 * "resize --short 256 + crop --center 224 + tensorize --dtype f16". Quotes and backslashes work
 * as in a shell. Files that steps name are read now. On failure *chain is NULL.
 */
IMGPRE_API enum imgpre_status imgpre_chain_parse(const char *text, struct imgpre_chain **chain,
                                                 struct imgpre_error *error);

/* NULL is allowed. */
IMGPRE_API void imgpre_chain_free(struct imgpre_chain *chain);

/* The result lives as long as the chain. */
IMGPRE_API const struct imgpre_chain_info *imgpre_chain_describe(const struct imgpre_chain *chain);

/*
 * A worker holds the memory that is reused from image to image, and splits a large image between
 * up to `threads` threads. With 1 it starts none. The pixels do not depend on the number.
 */
IMGPRE_API enum imgpre_status imgpre_worker_new(int threads, struct imgpre_worker **worker,
                                                struct imgpre_error *error);

/* NULL is allowed. */
IMGPRE_API void imgpre_worker_free(struct imgpre_worker *worker);

/*
 * Has random steps draw, for each image opened from now on, what the command draws for the item
 * `name` under that --seed and --epoch. A new worker has 0, 0 and "".
 */
IMGPRE_API enum imgpre_status imgpre_worker_seed(struct imgpre_worker *worker, uint64_t seed,
                                                 uint64_t epoch, const char *name,
                                                 struct imgpre_error *error);

/*
 * Each of these reads an image's header, plans the chain for it and describes the result.
 * The chain, bytes and pixels must stay valid until the image is run or closed, another is opened,
 * or the worker is freed.
 */
IMGPRE_API enum imgpre_status imgpre_open_file(struct imgpre_worker *worker,
                                               const struct imgpre_chain *chain, const char *path,
                                               struct imgpre_result *result,
                                               struct imgpre_error *error);

IMGPRE_API enum imgpre_status imgpre_open_bytes(struct imgpre_worker *worker,
                                                const struct imgpre_chain *chain, const void *bytes,
                                                size_t size, struct imgpre_result *result,
                                                struct imgpre_error *error);

IMGPRE_API enum imgpre_status imgpre_open_pixels(struct imgpre_worker *worker,
                                                 const struct imgpre_chain *chain,
                                                 const struct imgpre_pixels *pixels,
                                                 struct imgpre_result *result,
                                                 struct imgpre_error *error);

/*
 * Runs the open image into `out`, which holds `size` bytes (at least the result's), is aligned for
 * the result's dtype and does not overlap the input. Then closes the image.
 * On failure `out` may be partly written, and the worker remains usable.
 */
IMGPRE_API enum imgpre_status imgpre_run(struct imgpre_worker *worker, void *out, size_t size,
                                         struct imgpre_error *error);

/* Closes the image without running it, and so lets go of its input. NULL is allowed. */
IMGPRE_API void imgpre_close(struct imgpre_worker *worker);

/* The open image's chain, with each draw as plain steps. *text lives until this is called again. */
IMGPRE_API enum imgpre_status imgpre_describe_draws(struct imgpre_worker *worker, const char **text,
                                                    struct imgpre_error *error);

/* Describes all *count arrays of the open image, the pixels first. Their `data` is NULL. */
IMGPRE_API enum imgpre_status imgpre_describe_arrays(struct imgpre_worker *worker,
                                                     struct imgpre_array arrays[IMGPRE_MAX_ARRAYS],
                                                     int *count, struct imgpre_error *error);

/*
 * As imgpre_run, into the first `count` of those arrays, of which it reads `data` and `size`.
 * After the first, one whose `data` is NULL is left out.
 */
IMGPRE_API enum imgpre_status imgpre_run_arrays(struct imgpre_worker *worker,
                                                const struct imgpre_array *arrays, int count,
                                                struct imgpre_error *error);

/*
 * What the user should hear about the image that has just run, such as pages that were not read:
 * whole lines, or NULL. They live until the worker opens another image.
 */
IMGPRE_API const char *imgpre_run_warnings(const struct imgpre_worker *worker);

#ifdef __cplusplus
}
#endif

#endif
