/* The bytes of one item's companions, whether it is a file or in an archive. */
#ifndef ITEMS_COMPANIONS_COMPANIONS_H
#define ITEMS_COMPANIONS_COMPANIONS_H

#include <limits.h>

#include "items/list.h"

struct companion_file {
    const char *ending;
    struct span bytes;
    const char *path; /* NULL unless it is a file of its own */
    bool is_carried;  /* to the output, byte for byte; cleared by whoever writes it anew */
};

/* A zeroed one is ready, and may serve item after item. */
struct companions {
    int count;
    struct companion_file files[MOST_COMPANIONS];

    struct arena arena;
    struct source source;
};

/*
 * Fails, naming the file, if one is damaged, or if one that the rules require is missing.
 * Those that the item holds in memory are borrowed.
 */
enum imgpre_status companions_read(struct companions *companions,
                                   const struct companion_rules *rules, const struct item *item,
                                   struct imgpre_error *error);

/* By its ending, in any letter case. NULL if there is none. */
struct companion_file *companions_find(struct companions *companions, const char *ending);

void companions_free(struct companions *companions);

/* False if the image's file has no such companion. */
bool companion_find_beside(const char *image_path, const char *ending, char path[static PATH_MAX]);

#endif
