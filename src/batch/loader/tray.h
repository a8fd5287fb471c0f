/*
 * One batch in the making. An array whose size is known ahead, such as the images, is filled in
 * the caller's memory. The others gather here, and are copied out once the batch is whole.
 */
#ifndef BATCH_LOADER_TRAY_H
#define BATCH_LOADER_TRAY_H

#include "base/image.h"
#include "imgpre_loader.h"
#include "tensor/files/arrays.h"

enum { ROW_NAME, ROW_SUFFIX, ROW_DRAWN, ROW_TEXTS };

/* One result. */
struct row {
    const char *texts[ROW_TEXTS];
    struct array_set arrays;
    const void *data[MAX_ARRAYS];
    struct extent size;
    bool is_picture; /* not patches or tiles, whose number may differ from result to result */
};

struct tray_array {
    void *memory; /* the caller's, or NULL */
    struct buffer gathered;
    struct buffer row_sizes; /* of size_t, if it is ragged */
};

/* A zeroed tray is empty. */
struct tray {
    size_t count;
    struct array_set arrays; /* of all its results */
    struct tray_array at[MAX_ARRAYS];
    struct extent size;  /* of the first result */
    struct buffer texts; /* those of each result, terminated */
    bool is_repeat;
    struct imgpre_place place; /* after it */
};

/* Arrays that have memory go there, unless they are there already. They must fit. */
enum imgpre_status tray_add(struct tray *tray, const struct row *row, struct imgpre_error *error);

/* Once every array has memory: fills in the gathered ones. */
void tray_finish(const struct tray *tray);

/* Keeps the caller's memory. */
void tray_clear(struct tray *tray);
void tray_free(struct tray *tray);

#endif
