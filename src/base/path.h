/* Taking paths apart. These only look at the text. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static inline const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* The last extension with its dot, or the empty end of the path. ".profile" has none. */
static inline const char *path_extension(const char *path)
{
    const char *base = path_base(path);
    const char *dot = strrchr(base, '.');

    return dot && dot != base ? dot : base + strlen(base);
}

/* In any letter case. */
static inline bool path_ends_with(const char *path, const char *ending)
{
    size_t length = strlen(path);
    size_t ending_length = strlen(ending);

    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}

#endif
