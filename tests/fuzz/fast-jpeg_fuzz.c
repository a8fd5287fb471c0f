/*
 * The fast JPEG path must agree with libjpeg on everything. The file's bytes seed the crop, the
 * scale, the threads and the size of the stretches, which are so small that many pieces must meet.
 */
#include "../unit/jpeg_rivals.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena arena;
    struct span file = { data, size };
    uint64_t random = 0;

    if (!is_jpeg(file))
        return -1;
    for (size_t i = 0; i < size; i++)
        random = hash_next(random, data[i]);
    require(compare_rivals(file, random_way(&random), &arena) != RIVALS_DIFFER);
    return 0;
}
