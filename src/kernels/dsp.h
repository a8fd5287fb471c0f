/*
 * The kernel table: row loops, by family. Portable C defines each one, and the x86/ and arm/ forms
 * give the same bits. Unless a kernel says otherwise it takes any length and any alignment, and
 * touches nothing beyond the samples it is given. None allocates, does I/O or starts threads.
 */
#ifndef KERNELS_DSP_H
#define KERNELS_DSP_H

#include "kernels/convolve.h"
#include "kernels/edge.h"
#include "kernels/enhance.h"
#include "kernels/extreme.h"
#include "kernels/jpeg.h"
#include "kernels/median.h"
#include "kernels/pixel.h"
#include "kernels/planar.h"
#include "kernels/png.h"
#include "kernels/range.h"
#include "kernels/resample.h"
#include "kernels/smooth.h"
#include "kernels/spectral.h"
#include "kernels/sums.h"
#include "kernels/tensor.h"
#include "kernels/tone.h"
#include "kernels/warp.h"

struct dsp {
    struct pixel_kernels pixel;
    struct tone_kernels tone;
    struct enhance_kernels enhance;
    struct extreme_kernels extreme;
    struct range_kernels range;
    struct resample_kernels resample;
    struct warp_kernels warp;
    struct smooth_kernels smooth;
    struct convolve_kernels convolve;
    struct median_kernels median;
    struct edge_kernels edge;
    struct spectral_kernels spectral;
    struct jpeg_kernels jpeg;
    struct png_kernels png;
    struct tensor_kernels tensor;
    struct planar_kernels planar;
    struct sums_kernels sums;
};

/* Taking the CPU as an argument lets tests hold the C and SIMD tables side by side. */
void dsp_init(struct dsp *dsp, enum cpu cpu);

#endif
