/* Reading back what json_add_name wrote. */
#ifndef IO_TEXT_JSON_NAMES_H
#define IO_TEXT_JSON_NAMES_H

#include "base/arena.h"
#include "base/status.h"

struct cJSON;

/* The exact bytes, from KEY_hex if the object has it. *name is NULL if KEY is not a string. */
enum imgpre_status json_read_name(const struct cJSON *object, const char *key, struct arena *arena,
                                  const char **name, struct imgpre_error *error);

#endif
