#include "base/cpu.h"

#include <stdlib.h>
#include <string.h>

enum cpu cpu_detect(void)
{
#if defined(__x86_64__)
    /* This also checks that the OS saves the registers. With these come F16C and BMI1. */
    if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return CPU_AVX512;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? CPU_AVX2 : CPU_C;
#elif defined(__aarch64__)
    return CPU_NEON;
#else
    return CPU_C;
#endif
}

const char *cpu_name(enum cpu cpu)
{
    static const char *const names[] = {
        [CPU_C] = "c",
#if defined(__x86_64__)
        [CPU_AVX2] = "avx2",
        [CPU_AVX512] = "avx512",
#elif defined(__aarch64__)
        [CPU_NEON] = "neon",
#endif
    };

    return names[cpu];
}

enum imgpre_status cpu_choose(enum cpu *cpu, struct imgpre_error *error)
{
    const char *wanted = getenv("IMGPRE_CPU");
    enum cpu highest = cpu_detect();

    *cpu = highest;
    if (!wanted || !*wanted)
        return IMGPRE_OK;
    for (enum cpu level = CPU_C; level <= highest; level++) {
        if (strcmp(wanted, cpu_name(level)) == 0) {
            *cpu = level;
            return IMGPRE_OK;
        }
    }
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "IMGPRE_CPU=%s cannot run on this machine; unset it, or set it to c%s%s", wanted,
                highest == CPU_C ? "" : " or ", highest == CPU_C ? "" : cpu_name(highest));
}
