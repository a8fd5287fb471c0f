/* Lists of paths. A line that names an existing file is taken as it is, however odd it looks. */
#ifndef IO_TEXT_PATH_LIST_H
#define IO_TEXT_PATH_LIST_H

#include <stdbool.h>

#include "base/status.h"

typedef enum imgpre_status path_visitor(void *context, const char *path,
                                        struct imgpre_error *error);

/* Visits each path of a list, one a line or ended by NULs. The list "-" is standard input. */
enum imgpre_status path_list_read(const char *path, bool nul_separated, path_visitor *visit,
                                  void *context, struct imgpre_error *error);

#endif
