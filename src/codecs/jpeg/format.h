/* JPEG, on libjpeg-turbo: what its reader and its writer share. */
#ifndef CODECS_JPEG_FORMAT_H
#define CODECS_JPEG_FORMAT_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

#include "codecs/image_format.h"

enum { JPEG_EXIF_MARKER = JPEG_APP0 + 1, JPEG_ICC_MARKER = JPEG_APP0 + 2 };
enum { JFIF_DOTS_PER_INCH = 1, JFIF_DOTS_PER_CENTIMETRE = 2 };

/* libjpeg's callbacks cannot return a failure. They jump to `landing`, which each entry sets. */
struct jpeg_trap {
    struct jpeg_error_mgr manager;
    jmp_buf landing;
    enum imgpre_status status;
    struct imgpre_error *error;
};

/* Returns what goes into the codec's `err`. Warnings are ignored until `emit_message` is set. */
struct jpeg_error_mgr *jpeg_trap_init(struct jpeg_trap *trap, void (*on_error)(j_common_ptr),
                                      struct imgpre_error *error);

/* Jumps with `status`. The message must have been set. */
_Noreturn void jpeg_trap_spring(struct jpeg_trap *trap, enum imgpre_status status);

/* Fails with `status`, and with libjpeg's own words after `summary`, unless memory ran out. */
enum imgpre_status jpeg_trap_explain(j_common_ptr codec, enum imgpre_status status,
                                     const char *summary);

/* The rows that one call to libjpeg is offered: the tallest block row. */
struct jpeg_rows {
    JSAMPROW pointers[MAX_SAMP_FACTOR * DCTSIZE];
    JDIMENSION count;
};

/* Points at the view's rows from `top` on. */
void jpeg_rows_point(struct jpeg_rows *rows, const struct view *view, int top);

extern const struct image_reading jpeg_reading;
extern const struct image_writing jpeg_writing;

#endif
