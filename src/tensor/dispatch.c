/* Which kernel runs an operator. Another back end or dtype is more rows here. */
#include "base/size.h"
#include "tensor/bicubic.h"
#include "tensor/group_norm.h"

static const struct {
    const struct schema *schema;
    struct dispatch_key key;
    const struct operator_kernel *kernel;
} table[] = {
    { &group_norm_schema, { BACKEND_CPU, IMGPRE_F32 }, &group_norm_cpu },
    { &group_norm_schema, { BACKEND_CPU, IMGPRE_F16 }, &group_norm_cpu },
    { &group_norm_schema, { BACKEND_CPU, IMGPRE_BF16 }, &group_norm_cpu },
    { &bicubic_schema, { BACKEND_CPU, IMGPRE_F32 }, &bicubic_cpu },
    { &bicubic_schema, { BACKEND_CPU, IMGPRE_F16 }, &bicubic_cpu },
    { &bicubic_schema, { BACKEND_CPU, IMGPRE_BF16 }, &bicubic_cpu },
};

const struct operator_kernel *dispatch_find(const struct schema *schema, struct dispatch_key key)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (table[i].schema == schema && table[i].key.backend == key.backend &&
            table[i].key.dtype == key.dtype)
            return table[i].kernel;
    }
    return NULL;
}
