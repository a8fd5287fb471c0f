#include "kernels/cubic.h"
#include "kernels/warp_forms.h"

void warp_phases(struct phase phases[PHASES], int taps)
{
    for (int i = 0; i < PHASES; i++) {
        struct phase phase = { .real = { 0 } };
        int before = taps / 2 - 1;
        int sum = 0;

        for (int tap = 0; tap < taps; tap++) {
            double distance = tap - before - (double)i / PHASES;
            double weight = taps == 2 ? 1 - fabs(distance) : cubic_weight(distance, -0.75);

            phase.real[tap] = (float)weight;
            phase.fixed[tap] = (int16_t)lrint(weight * PHASE_WEIGHT_ONE);
            sum += phase.fixed[tap];
        }
        phase.fixed[before] += PHASE_WEIGHT_ONE - sum;
        phases[i] = phase;
    }
}

void warp_kernels_init(struct warp_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct warp_kernels){
        .mirror = warp_mirror_c,
        .transpose = warp_transpose_c,
        .pick = warp_pick_c,
        .project = warp_project_c,
        .sample = warp_sample_c,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2) {
        warp_move_kernels_avx2(kernels);
        warp_sample_kernels_avx2(kernels);
    }
#else
    (void)cpu;
#endif
}
