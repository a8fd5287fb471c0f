/* The functions of Little CMS. Only with HAVE_LCMS. */
#ifndef CODECS_PROFILE_LIBRARY_H
#define CODECS_PROFILE_LIBRARY_H

#include <lcms2.h>

#include "base/library.h"

#define LCMS_FUNCTIONS(X)           \
    X(cmsBuildParametricToneCurve)  \
    X(cmsBuildTabulatedToneCurve16) \
    X(cmsCloseProfile)              \
    X(cmsCreateGrayProfile)         \
    X(cmsCreateRGBProfile)          \
    X(cmsCreateTransform)           \
    X(cmsCreate_sRGBProfile)        \
    X(cmsD50_xyY)                   \
    X(cmsDeleteTransform)           \
    X(cmsDoTransform)               \
    X(cmsFreeToneCurve)             \
    X(cmsGetEncodedCMMversion)      \
    X(cmsGetProfileInfoASCII)       \
    X(cmsMLUalloc)                  \
    X(cmsMLUfree)                   \
    X(cmsMLUsetASCII)               \
    X(cmsOpenProfileFromMem)        \
    X(cmsSaveProfileToMem)          \
    X(cmsWriteTag)

DECLARE_LIBRARY(lcms2, LCMS_FUNCTIONS);

/* NULL if memory ran out. */
static inline cmsToneCurve *lcms_srgb_curve(void)
{
    enum { POWER_WITH_LINEAR_FOOT = 4 };
    static const double terms[] = { 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045 };

    return lcms2.cmsBuildParametricToneCurve(NULL, POWER_WITH_LINEAR_FOOT, terms);
}

#endif
