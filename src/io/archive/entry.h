/* A file or a link in a tar or a zip. */
#ifndef IO_ARCHIVE_ENTRY_H
#define IO_ARCHIVE_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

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
