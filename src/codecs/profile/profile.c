#include "codecs/profile/profile.h"

#include <stdlib.h>
#include <string.h>

static struct span icc_of(const struct image_info *image)
{
    return image->is_cmyk ? image->ink_profile : image->metadata.icc;
}

#ifdef HAVE_LCMS

#include "codecs/profile/library.h"

DEFINE_LIBRARY(lcms2, LCMS_FUNCTIONS, SONAME_lcms2, "lcms2");

enum { MOST_OTHER_CHANNELS = 7 };

enum imgpre_status profiles_require(struct imgpre_error *error)
{
    return library_load(&lcms2.library, error);
}

/* The channels that a profile describes. Alpha and any further bands are copied. */
static int colors_of(struct shape shape)
{
    return shape_colors(shape) == 3 || shape.picture_channels >= 3 ? 3 : 1;
}

static uint32_t pixel_format(struct shape shape, bool is_cmyk)
{
    uint32_t colors = is_cmyk ? 4 : (uint32_t)colors_of(shape);
    uint32_t space = is_cmyk ? PT_CMYK : PT_RGB;

    return COLORSPACE_SH(colors == 1 ? PT_GRAY : space) | CHANNELS_SH(colors) |
           EXTRA_SH((uint32_t)(shape.channels - colors_of(shape))) |
           BYTES_SH((uint32_t)sample_size(shape.type)) | FLOAT_SH(shape.type == SAMPLE_F32);
}

static cmsHPROFILE make_srgb(bool is_gray)
{
    if (!is_gray)
        return lcms2.cmsCreate_sRGBProfile();

    cmsToneCurve *curve = lcms_srgb_curve();
    cmsHPROFILE gray = curve ? lcms2.cmsCreateGrayProfile(lcms2.cmsD50_xyY(), curve) : NULL;

    lcms2.cmsFreeToneCurve(curve);
    return gray;
}

/* To pixels of `shape`, with the intent that Pillow uses. NULL if that cannot be done. */
static cmsHTRANSFORM make_transform(const struct profile *profile, struct shape shape, bool is_cmyk,
                                    uint32_t flags)
{
    cmsHPROFILE from = lcms2.cmsOpenProfileFromMem(profile->icc.data, (uint32_t)profile->icc.size);
    cmsHPROFILE to = make_srgb(colors_of(shape) == 1);
    cmsHTRANSFORM transform = NULL;

    if (from && to)
        transform = lcms2.cmsCreateTransform(from, pixel_format(shape, is_cmyk), to,
                                             pixel_format(shape, false), INTENT_PERCEPTUAL, flags);
    if (from)
        lcms2.cmsCloseProfile(from);
    if (to)
        lcms2.cmsCloseProfile(to);
    return transform;
}

/* The many profiles that are called sRGB round its numbers in ways that move a few levels. */
static bool changes_nothing(cmsHTRANSFORM transform, int channels)
{
    static const uint8_t levels[] = { 0, 16, 48, 128, 200, 255 };
    enum { COUNT = COUNT_OF(levels), TOLERANCE = 3 };

    for (int i = 0; i < COUNT * COUNT * COUNT; i++) {
        uint8_t color[] = { levels[i % COUNT], levels[i / COUNT % COUNT],
                            levels[i / COUNT / COUNT] };
        uint8_t result[COUNT_OF(color)];

        lcms2.cmsDoTransform(transform, color, result, 1);
        for (int c = 0; c < channels; c++) {
            if (abs(result[c] - color[c]) > TOLERANCE)
                return false;
        }
    }
    return true;
}

static void read_name(struct profile *profile)
{
    cmsHPROFILE opened =
        lcms2.cmsOpenProfileFromMem(profile->icc.data, (uint32_t)profile->icc.size);

    if (opened) {
        lcms2.cmsGetProfileInfoASCII(opened, cmsInfoDescription, "en", "US", profile->name,
                                     sizeof profile->name);
        lcms2.cmsCloseProfile(opened);
    }
    for (char *at = profile->name; *at; at++) {
        if (*at < ' ' || *at > '~')
            *at = '?';
    }
    if (!*profile->name)
        strcpy(profile->name, "unnamed");
}

static void judge(struct profile *profile, const struct image_info *image)
{
    struct shape probe = color_shape(1, 1, colors_of(image->shape), SAMPLE_U8);
    cmsHTRANSFORM transform = make_transform(profile, probe, image->is_cmyk, cmsFLAGS_NOOPTIMIZE);

    read_name(profile);
    profile->kind = PROFILE_BROKEN;
    if (!transform)
        return;
    profile->kind = !image->is_cmyk && changes_nothing(transform, probe.channels) ? PROFILE_SRGB
                                                                                  : PROFILE_OTHER;
    lcms2.cmsDeleteTransform(transform);
}

static void free_transform(struct profile *profile)
{
    if (profile->transform)
        lcms2.cmsDeleteTransform(profile->transform);
    profile->transform = NULL;
}

enum imgpre_status profile_prepare(struct profile *profile, const struct image_info *image,
                                   struct imgpre_error *error)
{
    struct shape shape = image->shape;
    uint32_t format = pixel_format(shape, image->is_cmyk);
    int others = shape.channels - colors_of(shape);
    uint32_t flags = others ? cmsFLAGS_COPY_ALPHA : 0;

    if (others > MOST_OTHER_CHANNELS)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "--srgb takes at most %d bands beside the colours", MOST_OTHER_CHANNELS);
    if (profile->transform && profile->pixel_format == format)
        return IMGPRE_OK;
    /* The tables that would stand in for the arithmetic are good to 8 bits at best. */
    if (shape.type != SAMPLE_U8 || colors_of(shape) == 1)
        flags |= cmsFLAGS_NOOPTIMIZE;
    if (shape.type == SAMPLE_F32)
        flags |= cmsFLAGS_NONEGATIVES;
    free_transform(profile);
    profile->pixel_format = format;
    profile->transform = make_transform(profile, shape, image->is_cmyk, flags);
    return profile->transform ? IMGPRE_OK : fail_memory(error);
}

void profile_convert(const struct profile *profile, void *dst, const void *src, size_t pixels)
{
    lcms2.cmsDoTransform(profile->transform, src, dst, (uint32_t)pixels);
}

static void forget(struct profile *profile)
{
    free_transform(profile);
    buffer_free(&profile->icc);
    *profile = (struct profile){ 0 };
}

enum imgpre_status profile_find(struct profile_cache *cache, const struct image_info *image,
                                struct profile **profile, struct imgpre_error *error)
{
    struct span icc = icc_of(image);

    *profile = NULL;
    if (icc.size == 0)
        return IMGPRE_OK;
    TRY(profiles_require(error));
    for (struct profile *known = cache->at; known < cache->at + CACHED_PROFILES; known++) {
        if (known->icc.size == icc.size && memcmp(known->icc.data, icc.data, icc.size) == 0) {
            *profile = known;
            return IMGPRE_OK;
        }
    }

    struct profile *added = &cache->at[cache->oldest];

    cache->oldest = (cache->oldest + 1) % CACHED_PROFILES;
    forget(added);
    buffer_add(&added->icc, icc.data, icc.size);
    TRY(buffer_status(&added->icc, error));
    judge(added, image);
    *profile = added;
    return IMGPRE_OK;
}

void profile_cache_free(struct profile_cache *cache)
{
    for (size_t i = 0; i < CACHED_PROFILES; i++)
        forget(&cache->at[i]);
}

#else

enum imgpre_status profiles_require(struct imgpre_error *error)
{
    return fail(error, IMGPRE_ERR_UNSUPPORTED,
                "this build has no colour management; install lcms2 and build imgpre again");
}

enum imgpre_status profile_find(struct profile_cache *cache, const struct image_info *image,
                                struct profile **profile, struct imgpre_error *error)
{
    (void)cache;
    *profile = NULL;
    return icc_of(image).size ? profiles_require(error) : IMGPRE_OK;
}

enum imgpre_status profile_prepare(struct profile *profile, const struct image_info *image,
                                   struct imgpre_error *error)
{
    (void)profile;
    (void)image;
    return profiles_require(error);
}

void profile_convert(const struct profile *profile, void *dst, const void *src, size_t pixels)
{
    (void)profile;
    (void)dst;
    (void)src;
    (void)pixels;
}

void profile_cache_free(struct profile_cache *cache)
{
    (void)cache;
}

#endif
