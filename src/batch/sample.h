/*
 * What an item gives: any number of results, each a set of named pieces. They wait here for their
 * turn, so that an item is written whole or not at all.
 */
#ifndef BATCH_SAMPLE_H
#define BATCH_SAMPLE_H

#include "base/arena.h"
#include "base/matrix.h"
#include "io/spool.h"
#include "tensor/files/arrays.h"

struct annotations;

/* A file's bytes, or an array's. */
struct piece {
    const char *ending;       /* of a file's name, after the first dot: "jpg". NULL for an array */
    struct named_array array; /* if it is one */
    uint64_t offset, size;    /* in the spool */
};

/* Its first piece, if it has any, is the image. */
struct result {
    const char *suffix;      /* for the stem of its name; empty unless the chain cuts */
    const char *drawn;       /* a plain chain that gives it; NULL unless the chain is random */
    struct matrix transform; /* from the upright source */
    bool has_moved;          /* its pixels are not where the source has them */
    size_t first_piece, piece_count;
    const struct annotations *annotations; /* NULL unless the item has them */

    /* Where it went, for the manifest. The writer sets these. */
    int64_t row;        /* -1 unless into a tensor */
    const char *output; /* a file's name or a shard's, or NULL */
};

/* A file for a folder of its own, which the job's writer never sees. */
struct side_file {
    const char *path;
    struct piece piece;
};

/* An item's annotations, before the chain. */
struct annotated {
    struct annotations *annotations; /* NULL if it has none */
    const char *path;                /* where they were found, even if they are bad; or NULL */
    struct matrix turn;              /* from their coordinates to the upright source's */
    bool *is_kept;                   /* for each object, whether some result has it */
};

/* A zeroed sample is closed. It must not move while it is open. */
struct sample {
    size_t result_count;
    struct spool spool;
    struct annotated annotated;
    struct arena arena; /* for what must last until it is closed */

    struct buffer results, pieces, side_files;
};

/* Empties the sample. Bytes that are too many for memory go to `spool_folder`, if there is one. */
void sample_open(struct sample *sample, const char *spool_folder);

/* Closing keeps the memory for the next item; freeing closes too. */
void sample_close(struct sample *sample);
void sample_free(struct sample *sample);

/* The memory that it holds, in bytes. */
size_t sample_capacity(const struct sample *sample);

/* A copy that lasts until the sample is closed. NULL if memory runs out. */
const char *sample_keep_text(struct sample *sample, const char *text);

/* Making it. Pieces join the last result. Texts are copied, but the names of arrays are not. */

enum imgpre_status sample_add_result(struct sample *sample, const char *suffix,
                                     struct matrix transform, struct imgpre_error *error);

/* data[i] is the room for array i, to be filled before the next call on the sample. */
enum imgpre_status sample_add_arrays(struct sample *sample, const struct array_set *set,
                                     void *data[MAX_ARRAYS], struct imgpre_error *error);

enum imgpre_status sample_add_array(struct sample *sample, const struct named_array *array,
                                    const void *data, struct imgpre_error *error);

/* Writes all of a source's bytes to spool.sink, for one of the next two. */
enum imgpre_status sample_write_source(struct sample *sample, struct source *source,
                                       struct imgpre_error *error);

/* Makes a file of what was written to spool.sink since its size was `start`. */
enum imgpre_status sample_end_file(struct sample *sample, const char *ending, uint64_t start,
                                   struct imgpre_error *error);

/* The same for a side file. Borrows the path. */
enum imgpre_status sample_end_side_file(struct sample *sample, const char *path, uint64_t start,
                                        struct imgpre_error *error);

enum imgpre_status sample_add_file(struct sample *sample, const char *ending, struct span bytes,
                                   struct imgpre_error *error);

/* The same for all of a source's bytes. */
enum imgpre_status sample_copy_file(struct sample *sample, const char *ending,
                                    struct source *source, struct imgpre_error *error);

/* Reading it, after spool_finish, on one thread at a time. */

static inline struct result *sample_result(const struct sample *sample, size_t index)
{
    return (struct result *)sample->results.data + index;
}

static inline const struct piece *sample_piece(const struct sample *sample,
                                               const struct result *result, size_t index)
{
    return (const struct piece *)sample->pieces.data + result->first_piece + index;
}

static inline size_t sample_side_file_count(const struct sample *sample)
{
    return sample->side_files.size / sizeof(struct side_file);
}

static inline const struct side_file *sample_side_file(const struct sample *sample, size_t index)
{
    return (const struct side_file *)sample->side_files.data + index;
}

/* The result's arrays, and the piece of each. */
enum imgpre_status sample_list_arrays(const struct sample *sample, const struct result *result,
                                      struct array_set *set, const struct piece *pieces[MAX_ARRAYS],
                                      struct imgpre_error *error);

/* All of a piece's bytes, which stay valid until the next call. */
enum imgpre_status sample_read(struct sample *sample, const struct piece *piece, struct span *bytes,
                               struct imgpre_error *error);

/* The same for at least one of those from `start` on, in bounded memory. */
enum imgpre_status sample_read_some(struct sample *sample, const struct piece *piece,
                                    uint64_t start, struct span *bytes, struct imgpre_error *error);

#endif
