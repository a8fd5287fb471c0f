#include "base/cpu.h"

#include <stdlib.h>
#include <string.h>

enum cpu cpu_detect(void)
{
#if defined(__x86_64__)
    /* This also checks that the OS saves the registers. Every CPU with AVX2 has F16C. */
    return __builtin_cpu_supports("avx2") ? CPU_AVX2 : CPU_C;
#elif defined(__aarch64__)
    return CPU_NEON;
#else
    return CPU_C;
#endif
}

const char *cpu_name(enum cpu cpu)
{
    static const char *const names[] = { [CPU_C] = "c", [CPU_AVX2] = "avx2", [CPU_NEON] = "neon" };

    return names[cpu];
}

enum imgpre_status cpu_choose(enum cpu *cpu, struct imgpre_error *error)
{
    const char *wanted = getenv("IMGPRE_CPU");

    *cpu = cpu_detect();
    if (!wanted || !*wanted || strcmp(wanted, cpu_name(*cpu)) == 0)
        return IMGPRE_OK;
    if (strcmp(wanted, cpu_name(CPU_C)) != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "IMGPRE_CPU=%s cannot run on this machine; unset it, or set it to c%s%s",
                    wanted, *cpu == CPU_C ? "" : " or ", *cpu == CPU_C ? "" : cpu_name(*cpu));
    *cpu = CPU_C;
    return IMGPRE_OK;
}
