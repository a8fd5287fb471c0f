/* What people type for a value that has another spelling here. Recipes keep ours. */
#ifndef ENGINE_OPTIONS_OTHER_WORDS_H
#define ENGINE_OPTIONS_OTHER_WORDS_H

#include <stdbool.h>

/* True if `typed` means `choice`, as "float16" means "f16". */
bool is_other_word_for(const char *typed, const char *choice);

/* A colour's numbers, as they would be typed; NULL if `name` is no colour. */
const char *color_by_name(const char *name);

#define COLOR_NAMES "white, black, gray, red, green, blue or transparent"

#endif
