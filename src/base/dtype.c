#include "base/dtype.h"

#include <string.h>

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [IMGPRE_U8] = { "u8", 1 },   [IMGPRE_U16] = { "u16", 2 },   [IMGPRE_F32] = { "f32", 4 },
    [IMGPRE_F16] = { "f16", 2 }, [IMGPRE_BF16] = { "bf16", 2 }, [IMGPRE_I64] = { "i64", 8 },
    [IMGPRE_I8] = { "i8", 1 },   [IMGPRE_I32] = { "i32", 4 },
};

static bool is_dtype(enum imgpre_dtype dtype)
{
    return dtype >= IMGPRE_U8 && dtype <= IMGPRE_I32;
}

size_t dtype_size(enum imgpre_dtype dtype)
{
    return is_dtype(dtype) ? dtypes[dtype].size : 0;
}

const char *dtype_name(enum imgpre_dtype dtype)
{
    return is_dtype(dtype) ? dtypes[dtype].name : "unknown";
}

bool dtype_from_name(const char *name, enum imgpre_dtype *dtype)
{
    for (enum imgpre_dtype candidate = IMGPRE_U8; is_dtype(candidate); candidate++) {
        if (strcmp(name, dtypes[candidate].name) == 0) {
            *dtype = candidate;
            return true;
        }
    }
    return false;
}
