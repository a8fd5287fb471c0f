/* Which vector instructions the kernels may use. */
#ifndef BASE_CPU_H
#define BASE_CPU_H

#include "base/status.h"

enum cpu {
    CPU_C,
    CPU_AVX2, /* with F16C */
    CPU_NEON,
};

/* The best that this machine and its operating system support. */
enum cpu cpu_detect(void);

/* The one that IMGPRE_CPU names, else the best. Fails if this machine cannot run it. */
enum imgpre_status cpu_choose(enum cpu *cpu, struct imgpre_error *error);

const char *cpu_name(enum cpu cpu);

#endif
