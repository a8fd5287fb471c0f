/* Telling archives from other files, and what their entries have in common. */
#ifndef IO_ARCHIVE_KIND_H
#define IO_ARCHIVE_KIND_H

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

/* Fails, naming the missing library, if this build has no archives. */
enum imgpre_status require_archives(struct imgpre_error *error);

enum entry_type { ENTRY_END, ENTRY_FILE, ENTRY_HARD_LINK, ENTRY_SYMBOLIC_LINK };

/* Folders and devices are no entries. The texts are valid until the next entry is asked for. */
struct entry {
    enum entry_type type;
    const char *name;
    const char *target;  /* of a link, where that is known */
    const char *problem; /* why its bytes cannot be had, as a constant text; or NULL */
    bool is_ours;        /* written by imgpre */
    bool has_offset;
    uint64_t offset; /* in the file: of a tar member's bytes, or of a zip member's header */
    uint64_t size;
};

#endif
