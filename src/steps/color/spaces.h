/* The formulas of the colour spaces. Every channel is scaled so that its range is about 0 to 1. */
#ifndef STEPS_COLOR_SPACES_H
#define STEPS_COLOR_SPACES_H

/* Converts one pixel in place. */
typedef void color_formula(double pixel[3]);

/* Hue is in turns, and may be any number of them. */
color_formula hsv_from_rgb, rgb_from_hsv;

/* Gray has a Cb and a Cr of 0.5. */
color_formula ycbcr_from_rgb, rgb_from_ycbcr;

/* L / 100, (a + 128) / 255 and (b + 128) / 255, of sRGB under D65. */
color_formula lab_from_rgb, rgb_from_lab;

/* The steps on the way to Lab. X, Y and Z are each divided by that of white. */
double srgb_to_linear(double encoded);
double lab_curve(double linear);
extern const double xyz_from_linear[3][3];

#endif
