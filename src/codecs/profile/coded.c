#include "codecs/profile/coded.h"

enum { TRANSFER_PQ = 16, TRANSFER_HLG = 18 };

#ifdef HAVE_LCMS

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "codecs/profile/library.h"

struct chromaticity {
    double x, y;
};

struct gamut {
    int code;
    const char *name;
    struct chromaticity red, green, blue, white;
};

/* The first is for unknown codes too. */
static const struct gamut gamuts[] = {
    { 1, "BT.709", { 0.64, 0.33 }, { 0.30, 0.60 }, { 0.15, 0.06 }, { 0.3127, 0.329 } },
    { 4, "NTSC", { 0.67, 0.33 }, { 0.21, 0.71 }, { 0.14, 0.08 }, { 0.310, 0.316 } },
    { 5, "PAL", { 0.64, 0.33 }, { 0.29, 0.60 }, { 0.15, 0.06 }, { 0.3127, 0.329 } },
    { 6, "BT.601", { 0.63, 0.34 }, { 0.31, 0.595 }, { 0.155, 0.07 }, { 0.3127, 0.329 } },
    { 7, "SMPTE 240", { 0.63, 0.34 }, { 0.31, 0.595 }, { 0.155, 0.07 }, { 0.3127, 0.329 } },
    { 9, "BT.2020", { 0.708, 0.292 }, { 0.170, 0.797 }, { 0.131, 0.046 }, { 0.3127, 0.329 } },
    { 11, "DCI-P3", { 0.68, 0.32 }, { 0.265, 0.69 }, { 0.15, 0.06 }, { 0.314, 0.351 } },
    { 12, "Display P3", { 0.68, 0.32 }, { 0.265, 0.69 }, { 0.15, 0.06 }, { 0.3127, 0.329 } },
};

/* HDR signals as multiples of the white of a page, which BT.2408 puts at 203 nits. */
static double light_of_pq(double signal)
{
    double root = pow(signal, 1 / 78.84375);
    double share = fmax(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root);

    return pow(share, 1 / 0.1593017578125) * 10000 / 203;
}

static double light_of_hlg(double signal)
{
    double scene = signal <= 0.5 ? signal * signal / 3
                                 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;

    return pow(scene, 1.2) * 1000 / 203;
}

struct transfer {
    int code;
    const char *name;
    double gamma;
    double (*light)(double signal);
};

/* The first is for all other codes, video's among them: browsers show those as sRGB too. */
static const struct transfer transfers[] = {
    { 13, "" },
    { 4, " gamma 2.2", 2.2 },
    { 5, " gamma 2.8", 2.8 },
    { 8, " linear", 1 },
    { 17, " gamma 2.6", 2.6 },
    { TRANSFER_PQ, " PQ", .light = light_of_pq },
    { TRANSFER_HLG, " HLG", .light = light_of_hlg },
};

/* Up to a half, light stays; above, it bends smoothly towards 1, which keeps highlights apart. */
static double fit_light(double light)
{
    return light <= 0.5 ? light : 1 - 0.25 / light;
}

static cmsToneCurve *make_curve(const struct transfer *transfer)
{
    enum { PLAIN_POWER = 1, POINTS = 1024 };
    uint16_t table[POINTS];

    if (transfer->gamma > 0)
        return lcms2.cmsBuildParametricToneCurve(NULL, PLAIN_POWER, &transfer->gamma);
    if (!transfer->light)
        return lcms_srgb_curve();
    for (int i = 0; i < POINTS; i++)
        table[i] = (uint16_t)lround(UINT16_MAX * fit_light(transfer->light(i / (POINTS - 1.0))));
    return lcms2.cmsBuildTabulatedToneCurve16(NULL, POINTS, table);
}

static cmsHPROFILE make_rgb_profile(const struct gamut *gamut, cmsToneCurve *curve)
{
    const cmsCIExyY white = { gamut->white.x, gamut->white.y, 1 };
    const cmsCIExyYTRIPLE primaries = { { gamut->red.x, gamut->red.y, 1 },
                                        { gamut->green.x, gamut->green.y, 1 },
                                        { gamut->blue.x, gamut->blue.y, 1 } };
    cmsToneCurve *const curves[] = { curve, curve, curve };

    return lcms2.cmsCreateRGBProfile(&white, &primaries, curves);
}

static bool set_name(cmsHPROFILE profile, const char *gamut, const char *transfer)
{
    cmsMLU *texts = lcms2.cmsMLUalloc(NULL, 1);
    char name[32];

    snprintf(name, sizeof name, "%s%s", gamut, transfer);

    bool is_set = texts && lcms2.cmsMLUsetASCII(texts, "en", "US", name) &&
                  lcms2.cmsWriteTag(profile, cmsSigProfileDescriptionTag, texts);

    lcms2.cmsMLUfree(texts);
    return is_set;
}

static bool keep_profile(struct reader *reader, cmsHPROFILE profile)
{
    enum { DATE = 24 };
    /* 1 January 2000: the same file must give the same bytes on any day. */
    static const uint8_t date[12] = { 2000 >> 8, 2000 & 255, 0, 1, 0, 1 };
    uint32_t size = 0;
    uint8_t *bytes = lcms2.cmsSaveProfileToMem(profile, NULL, &size)
                         ? arena_alloc(reader->arena, size, 1)
                         : NULL;

    if (!bytes || !lcms2.cmsSaveProfileToMem(profile, bytes, &size))
        return false;
    memcpy(bytes + DATE, date, sizeof date);
    reader->info.metadata.icc = (struct span){ bytes, size };
    return true;
}

static enum imgpre_status make_profile(struct reader *reader, struct color_codes codes)
{
    bool is_gray = shape_colors(reader->info.shape) == 1;
    const struct gamut *gamut = gamuts;
    const struct transfer *transfer = transfers;

    for (size_t i = 0; i < COUNT_OF(gamuts) && !is_gray; i++)
        gamut = gamuts[i].code == codes.primaries ? &gamuts[i] : gamut;
    for (size_t i = 0; i < COUNT_OF(transfers); i++)
        transfer = transfers[i].code == codes.transfer ? &transfers[i] : transfer;
    if ((gamut == gamuts && transfer == transfers) || !library_is_present(&lcms2.library))
        return IMGPRE_OK;

    cmsToneCurve *curve = make_curve(transfer);
    cmsHPROFILE profile = NULL;

    if (curve)
        profile = is_gray ? lcms2.cmsCreateGrayProfile(lcms2.cmsD50_xyY(), curve)
                          : make_rgb_profile(gamut, curve);

    bool is_made = profile && set_name(profile, is_gray ? "Gray" : gamut->name, transfer->name) &&
                   keep_profile(reader, profile);

    if (profile)
        lcms2.cmsCloseProfile(profile);
    lcms2.cmsFreeToneCurve(curve);
    return is_made ? IMGPRE_OK : fail_memory(reader->error);
}

#endif

enum imgpre_status reader_take_color_codes(struct reader *reader, struct color_codes codes)
{
    if (codes.transfer == TRANSFER_PQ || codes.transfer == TRANSFER_HLG)
        reader->info.unkept = "its high dynamic range";
#ifdef HAVE_LCMS
    return make_profile(reader, codes);
#else
    return IMGPRE_OK;
#endif
}
