/* Telling archives from other files, and what their entries have in common. */
#ifndef IO_ARCHIVE_KIND_H
#define IO_ARCHIVE_KIND_H

#include <sys/stat.h>

#include "io/source.h"

enum { TAR_BLOCK = 512 };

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

enum entry_type { ENTRY_END, ENTRY_FILE, ENTRY_HARD_LINK, ENTRY_SYMBOLIC_LINK };

/* Folders and devices are no entries. The texts are valid until the next entry is asked for. */
struct entry {
    enum entry_type type;
    const char *name;
    const char *target;  /* of a link, where that is known */
    const char *problem; /* why its bytes cannot be had, as a constant text; or NULL */
    bool is_ours;        /* written by imgpre */
    bool follows_end;    /* it is the first of a tar that `cat` has joined to another */
    bool has_offset;
    uint64_t offset; /* in the file: of a tar member's bytes, or of a zip member's header */
    uint64_t size;
    uint64_t modified; /* in the format's own units, and so only for comparing */

    /* Only in a zip. */
    uint64_t packed_size;
    uint32_t crc;
};

#endif
