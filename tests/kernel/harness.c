#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/size.h"

enum { ROUNDS = 400, MOST_MAPPINGS = 1024 };

static struct {
    const char *name;
    int round;
    uint64_t random;
    size_t compared;
    struct {
        void *start;
        size_t size;
    } mappings[MOST_MAPPINGS];
    size_t mapping_count;
} current;

static _Noreturn void give_up(const char *why)
{
    fprintf(stderr, "FAILED %s, round %d: %s\n", current.name, current.round, why);
    exit(EXIT_FAILURE);
}

static uint64_t random_bits(void)
{
    current.random += 0x9e3779b97f4a7c15;
    return hash_mix(current.random);
}

int random_int(int low, int high)
{
    return (int)(low + (int64_t)(random_bits() % (uint64_t)((int64_t)high - low + 1)));
}

float random_float(float low, float high)
{
    return low + (high - low) * (float)(random_bits() >> 40) / (1 << 24);
}

int random_length(int shortest)
{
    return shortest + random_int(0, random_int(0, 1) ? 40 : 300);
}

static uint8_t *guarded(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t usable = size_round_up(max_size(size, 1), page);
    uint8_t *start = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (start == MAP_FAILED || current.mapping_count == MOST_MAPPINGS ||
        mprotect(start + page, usable, PROT_READ | PROT_WRITE) != 0)
        give_up("no guarded memory");
    current.mappings[current.mapping_count].start = start;
    current.mappings[current.mapping_count++].size = usable + 2 * page;
    return current.round % 4 == 3 ? start + page : start + page + usable - size;
}

void *random_bytes(size_t size)
{
    uint8_t *bytes = guarded(size);

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(current.round % 5 == 4 ? 255 * random_int(0, 1) : random_int(0, 255));
    return bytes;
}

float *random_floats(size_t count, float low, float high)
{
    float *floats = (float *)guarded(count * sizeof(float));

    for (size_t i = 0; i < count; i++)
        floats[i] = random_float(low, high);
    return floats;
}

void *guarded_copy(const void *data, size_t size)
{
    return memcpy(guarded(size), data, size);
}

void expect_same(const void *expected, const void *actual, size_t size)
{
    const uint8_t *want = expected;
    const uint8_t *got = actual;

    current.compared += size;
    for (size_t i = 0; i < size; i++) {
        if (want[i] != got[i]) {
            fprintf(stderr, "byte %zu of %zu is %d, not %d\n", i, size, got[i], want[i]);
            give_up("the forms differ");
        }
    }
}

static void run_check(const struct kernel_check *check, const struct dsp *c, const struct dsp *simd)
{
    current.name = check->name;
    current.random = hash_text(0, check->name);
    current.compared = 0;
    for (current.round = 0; current.round < ROUNDS; current.round++) {
        check->run(c, simd);
        while (current.mapping_count > 0) {
            current.mapping_count--;
            munmap(current.mappings[current.mapping_count].start,
                   current.mappings[current.mapping_count].size);
        }
    }
    if (current.compared == 0)
        give_up("it compared nothing");
}

static void check_level(enum cpu cpu)
{
    struct dsp c;
    struct dsp simd;

    dsp_init(&c, CPU_C);
    dsp_init(&simd, cpu);
    for (const struct kernel_check *check = kernel_checks; check->name; check++) {
        /* Said first, so that a fault on a guard page has a name. */
        printf("%s: %s against c\n", check->name, cpu_name(cpu));
        fflush(stdout);
        run_check(check, &c, &simd);
    }
}

/* Each level, since a higher one hides kernels of the lower. C alone still meets guard pages. */
int main(void)
{
    enum cpu highest = cpu_detect();
    enum cpu lowest = highest == CPU_C ? CPU_C : CPU_C + 1;

    for (enum cpu level = lowest; level <= highest; level++)
        check_level(level);
    return EXIT_SUCCESS;
}
