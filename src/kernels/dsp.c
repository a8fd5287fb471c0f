#include "kernels/dsp.h"

void dsp_init(struct dsp *dsp, enum cpu cpu)
{
    pixel_kernels_init(&dsp->pixel, cpu);
    tone_kernels_init(&dsp->tone, cpu);
    enhance_kernels_init(&dsp->enhance, cpu);
    extreme_kernels_init(&dsp->extreme, cpu);
    range_kernels_init(&dsp->range, cpu);
    resample_kernels_init(&dsp->resample, cpu);
    warp_kernels_init(&dsp->warp, cpu);
    smooth_kernels_init(&dsp->smooth, cpu);
    convolve_kernels_init(&dsp->convolve, cpu);
    median_kernels_init(&dsp->median, cpu);
    edge_kernels_init(&dsp->edge, cpu);
    spectral_kernels_init(&dsp->spectral, cpu);
    jpeg_kernels_init(&dsp->jpeg, cpu);
    png_kernels_init(&dsp->png, cpu);
    tensor_kernels_init(&dsp->tensor, cpu);
    planar_kernels_init(&dsp->planar, cpu);
    sums_kernels_init(&dsp->sums, cpu);
}
