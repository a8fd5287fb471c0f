/* .npy and .safetensors. A file that opens can be read, and its last sample alone is the same. */
#include <string.h>

#include "base/dtype.h"
#include "fuzz.h"
#include "tensor/files/tensor_file.h"

static void read_samples(const struct tensor_file *file)
{
    size_t size = dtype_size(file->shape.dtype) * tensor_shape_count(&file->shape, 1);
    int64_t count = file->shape.rank > 0 ? file->shape.sizes[0] : 1;

    if (size == 0 || count == 0)
        return;

    uint8_t *all = malloc(size * count);
    uint8_t *last = malloc(size);

    require(all && last && tensor_file_read(file, 0, count, all, NULL) == IMGPRE_OK &&
            tensor_file_read(file, count - 1, 1, last, NULL) == IMGPRE_OK &&
            memcmp(all + size * (count - 1), last, size) == 0);
    free(all);
    free(last);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct imgpre_error error = { 0 };
    struct source source = { 0 };
    struct tensor_file file;

    source_open_memory(&source, data, size);
    if (succeeded(tensor_file_open(&file, &source, NULL, &error), &error))
        read_samples(&file);
    if (succeeded(tensor_file_open(&file, &source, "labels", &error), &error))
        read_samples(&file);
    source_free(&source);
    return 0;
}
