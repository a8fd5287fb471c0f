/* The names in a zip, as UTF-8 with slashes. */
#ifndef IO_ARCHIVE_ZIP_NAME_H
#define IO_ARCHIVE_ZIP_NAME_H

#include "io/source.h"

/* A name as it is stored. */
struct zip_name {
    struct span bytes;
    bool is_utf8; /* the zip says so */
    bool is_from_windows;
};

/* A zeroed one is ready. */
struct zip_names {
    struct buffer text;
    bool has_slash, has_backslash; /* as separators, beyond doubt */
};

/* Learns how the zip separates its folders. Show it each name before spelling any. */
void zip_names_survey(struct zip_names *names, struct span name);

/* Puts the name into names->text. */
enum imgpre_status zip_names_spell(struct zip_names *names, const struct zip_name *name,
                                   struct imgpre_error *error);

#endif
