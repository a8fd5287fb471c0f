/* Judging ICC profiles, and converting from them to sRGB, through Little CMS. */
#ifndef CODECS_PROFILE_PROFILE_H
#define CODECS_PROFILE_PROFILE_H

#include "codecs/image_format.h"

enum { CACHED_PROFILES = 8, PROFILE_NAME_SIZE = 64 };

enum profile_kind {
    PROFILE_SRGB, /* by what it does, whatever its name */
    PROFILE_OTHER,
    PROFILE_BROKEN,
};

struct profile {
    enum profile_kind kind;
    char name[PROFILE_NAME_SIZE]; /* printable ASCII */

    struct buffer icc;
    uint32_t pixel_format; /* of what the transform takes */
    void *transform;       /* NULL until it is prepared */
};

/* `profile` may be NULL. */
static inline bool profile_is_other(const struct profile *profile)
{
    return profile && profile->kind == PROFILE_OTHER;
}

/* A folder's images share few profiles, and each takes milliseconds to prepare. Starts zeroed. */
struct profile_cache {
    struct profile at[CACHED_PROFILES];
    size_t oldest;
};

void profile_cache_free(struct profile_cache *cache);

/* Loads the library, or fails and names it. */
enum imgpre_status profiles_require(struct imgpre_error *error);

/* The image's profile, or NULL if it has none. It is valid until the next call. */
enum imgpre_status profile_find(struct profile_cache *cache, const struct image_info *image,
                                struct profile **profile, struct imgpre_error *error);

/* For a PROFILE_OTHER, and the image that it was found for. */
enum imgpre_status profile_prepare(struct profile *profile, const struct image_info *image,
                                   struct imgpre_error *error);

/*
 * For any thread. Gray stays gray, with sRGB's curve; CMYK, where 0 is no ink, becomes RGB. The
 * type and alpha stay.
 */
void profile_convert(const struct profile *profile, void *dst, const void *src, size_t pixels);

#endif
