#include "steps/color/spaces.h"

#include <math.h>

#include "engine/stages/pixels.h"
#include "kernels/color_loops.h"

enum { RED, GREEN, BLUE };

void hsv_from_rgb(double pixel[3])
{
    int top = pixel[GREEN] > pixel[RED] ? GREEN : RED;

    top = pixel[BLUE] > pixel[top] ? BLUE : top;

    double value = pixel[top];
    double next = pixel[(top + 1) % 3];
    double previous = pixel[(top + 2) % 3];
    double chroma = value - fmin(next, previous);
    double sectors = chroma > 0 ? 2 * top + (next - previous) / chroma : 0;

    pixel[0] = (sectors < 0 ? sectors + 6 : sectors) / 6;
    pixel[1] = value > 0 ? chroma / value : 0;
    pixel[2] = value;
}

void rgb_from_hsv(double pixel[3])
{
    double hue = pixel[0];
    double value = pixel[2];
    double chroma = value * pixel[1];

    for (int c = 0; c < 3; c++) {
        double turns = hue - c / 3.0;
        double sectors_away = 6 * fabs(turns - rint(turns));

        pixel[c] = value - chroma * fmin(fmax(sectors_away - 1, 0), 1);
    }
}

void ycbcr_from_rgb(double pixel[3])
{
    const double *weights = pillow_gray_weights.real;
    double red = pixel[RED];
    double blue = pixel[BLUE];
    double luma = weights[RED] * red + weights[GREEN] * pixel[GREEN] + weights[BLUE] * blue;

    pixel[0] = luma;
    pixel[1] = 0.5 + (blue - luma) / (2 - 2 * weights[BLUE]);
    pixel[2] = 0.5 + (red - luma) / (2 - 2 * weights[RED]);
}

void rgb_from_ycbcr(double pixel[3])
{
    const double *weights = pillow_gray_weights.real;
    double luma = pixel[0];
    double blue = (pixel[1] - 0.5) * (2 - 2 * weights[BLUE]);
    double red = (pixel[2] - 0.5) * (2 - 2 * weights[RED]);

    pixel[RED] = luma + red;
    pixel[GREEN] = luma - (weights[RED] * red + weights[BLUE] * blue) / weights[GREEN];
    pixel[BLUE] = luma + blue;
}

const double xyz_from_linear[3][3] = {
    { 0.433952755309, 0.376219414681, 0.189827830010 },
    { 0.212671, 0.715160, 0.072169 },
    { 0.017757914093, 0.109476520867, 0.872765565040 },
};

double srgb_to_linear(double encoded)
{
    return encoded > 0.04045 ? pow((encoded + 0.055) / 1.055, 2.4) : encoded / 12.92;
}

static double srgb_from_linear(double linear)
{
    return linear > 0.04045 / 12.92 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : linear * 12.92;
}

double lab_curve(double linear)
{
    return linear > LAB_KNEE * LAB_KNEE * LAB_KNEE ? cbrt(linear) : linear / LAB_SLOPE + LAB_OFFSET;
}

static double lab_straighten(double curved)
{
    return curved > LAB_KNEE ? curved * curved * curved : (curved - LAB_OFFSET) * LAB_SLOPE;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void lab_from_rgb(double pixel[3])
{
    double curved[3];

    for (int c = 0; c < 3; c++)
        pixel[c] = srgb_to_linear(pixel[c]);
    for (int axis = 0; axis < 3; axis++)
        curved[axis] = lab_curve(dot(xyz_from_linear[axis], pixel));
    pixel[0] = (curved[1] - LAB_OFFSET) * 116 / 100;
    pixel[1] = (500 * (curved[0] - curved[1]) + 128) / 255;
    pixel[2] = (200 * (curved[1] - curved[2]) + 128) / 255;
}

void rgb_from_lab(double pixel[3])
{
    double curved = pixel[0] * 100 / 116 + LAB_OFFSET;
    double xyz[3] = {
        lab_straighten(curved + (pixel[1] * 255 - 128) / 500),
        lab_straighten(curved),
        lab_straighten(curved - (pixel[2] * 255 - 128) / 200),
    };

    for (int c = 0; c < 3; c++)
        pixel[c] = srgb_from_linear(dot(linear_from_xyz[c], xyz));
}
