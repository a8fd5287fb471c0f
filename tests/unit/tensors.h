/* What the tests of the tensor operators share. Include this last, in place of unit.h. */
#ifndef TESTS_UNIT_TENSORS_H
#define TESTS_UNIT_TENSORS_H

#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "imgpre_tensor.h"
#include "unit.h"

enum { UNTOUCHED = 0x5a };

#define SHAPE(...) (int)COUNT_OF(((int64_t[]){ __VA_ARGS__ })), ((int64_t[]){ __VA_ARGS__ })

static inline struct imgpre_tensor packed(float *data, int rank, const int64_t *shape)
{
    struct imgpre_tensor tensor;

    assert_int_equal(imgpre_tensor_init(&tensor, data, IMGPRE_F32, IMGPRE_ND, rank, shape, NULL),
                     IMGPRE_OK);
    return tensor;
}

/* The workspace is misaligned and dirty, and cmocka checks that nothing is written around it. */
static inline void execute(const struct imgpre_executor *executor)
{
    char *block = test_malloc(executor->workspace_size + 1);

    imgpre_execute(executor, executor->workspace_size ? block + 1 : NULL);
    test_free(block);
}

static inline void assert_untouched(const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        assert_int_equal(((const uint8_t *)data)[i], UNTOUCHED);
}

#endif
