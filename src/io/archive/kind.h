/* Telling archives from other files. */
#ifndef IO_ARCHIVE_KIND_H
#define IO_ARCHIVE_KIND_H

#include <sys/stat.h>

#include "io/source.h"

enum { TAR_BLOCK = 512, TAR_END_SIZE = 2 * TAR_BLOCK };

static inline uint64_t tar_padded_size(uint64_t size)
{
    return (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
}

/* The owner of every file in a tar that we write. */
#define TAR_OWNER "imgpre"

enum archive_kind {
    KIND_OTHER,
    KIND_TAR, /* or something compressed, which may be one */
    KIND_ZIP,
};

/* From the first TAR_BLOCK bytes; with fewer, a plain tar goes unnoticed. */
enum archive_kind archive_kind_of(struct span head);

/* By the extension. *stem_length is the name's length without it, and may be NULL. */
enum archive_kind archive_kind_by_name(const char *name, size_t *stem_length);

/* True if it starts as gzip, bzip2, xz, zstd or lz4 does. */
bool is_compressed(struct span head);

/* A number that changes when the file is replaced or written to. */
uint64_t archive_stamp(const struct stat *file);

#endif
