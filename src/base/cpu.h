/* Which vector instructions the kernels may use. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/status.h"

/*
 * This architecture's levels. Each has the instructions of those before it, so a table of kernels
 * is filled from the lowest level up, and a new level brings only the kernels that gain by it.
 */
enum cpu {
    CPU_C,
#if defined(__x86_64__)
    CPU_AVX2,   /* with F16C, BMI1 and BMI2 */
    CPU_AVX512, /* with VBMI and VNNI: from Ice Lake and Zen 4 on */
#elif defined(__aarch64__)
    CPU_NEON,
#endif
};

/* The highest level that this machine and its operating system support. */
enum cpu cpu_detect(void);

/* The level that IMGPRE_CPU names, else the highest. Fails if this machine cannot run it. */
enum imgpre_status cpu_choose(enum cpu *cpu, struct imgpre_error *error);

const char *cpu_name(enum cpu cpu);

#endif
