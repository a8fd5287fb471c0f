/* A libtiff handle on our own bytes, whose messages come to us and go nowhere else. */
#ifndef CODECS_TIFF_HANDLE_H
#define CODECS_TIFF_HANDLE_H

#include "codecs/ifd.h"
#include "codecs/tiff/client.h"
#include "io/source.h"

/* Starts zeroed, and must not move while it is open. */
struct tiff_handle {
    struct tiff_client client; /* first, so that callbacks can find the rest */
    TIFF *tiff;
    struct source *source; /* when reading */
    struct buffer written; /* when writing: the whole file, since libtiff goes back to its start */
    uint64_t position;

    enum imgpre_status trouble; /* the first error, or warning of damage, since the last reset */
    struct imgpre_error error;
    bool has_unnamed_samples; /* some are neither colours nor listed as extra samples */
    bool lacks_blocks; /* a list of strips or tiles is too short, and libtiff added empty ones */
};

/* At the directory with this offset; 0 stands for the first. */
enum imgpre_status tiff_handle_open(struct tiff_handle *handle, struct source *source,
                                    uint64_t directory, struct imgpre_error *error);
enum imgpre_status tiff_handle_create(struct tiff_handle *handle, struct ifd_style style,
                                      struct imgpre_error *error);

/* Fails if a call of libtiff did not succeed, or reported trouble and carried on. */
enum imgpre_status tiff_handle_check(struct tiff_handle *handle, bool succeeded,
                                     struct imgpre_error *error);

/* Forgets the trouble so far: with tags, what libtiff survives harms no pixel. */
static inline void tiff_handle_forgive(struct tiff_handle *handle)
{
    handle->trouble = IMGPRE_OK;
}

void tiff_handle_close(struct tiff_handle *handle);

#endif
