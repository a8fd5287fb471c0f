/*
 * Tables of numbers, in whatever dialect a user's tool wrote them: curves, colour maps and blur
 * kernels.
 */
#ifndef IO_TEXT_NUMBER_FILE_H
#define IO_TEXT_NUMBER_FILE_H

#include "base/arena.h"
#include "base/number_table.h"
#include "base/status.h"

/* The table lives in `arena`. Messages start with the path, and any line. */
enum imgpre_status number_table_read(const char *path, struct arena *arena,
                                     struct number_table *table, struct imgpre_error *error);

#endif
