/* Mask maps, and their use on a mask of each kind. */
#include "fuzz.h"
#include "items/companions/mask_map.h"

static void apply(const struct mask_map *map, int channels, enum sample_type type)
{
    uint16_t samples[] = { 0, 0, 0, 1, 7, 128, 255, 256, 0x4080, UINT16_MAX, 0, 0 };
    struct image mask = { color_shape(2, 2, channels, type) };
    struct imgpre_error error = { 0 };
    struct arena arena = { 0 };
    struct image labels;

    mask.view = view_packed(samples, mask.shape);
    if (succeeded(mask_map_apply(map, &mask, &labels, &arena, &error), &error))
        require(labels.shape.type == SAMPLE_U16 || map->largest <= UINT8_MAX);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct imgpre_error error = { 0 };
    struct mask_map map = { 0 };

    if (succeeded(mask_map_read(&map, input_as_file(data, size), &error), &error)) {
        apply(&map, map.has_colors ? 3 : 1, SAMPLE_U8);
        apply(&map, 1, SAMPLE_U16);
    }
    mask_map_free(&map);
    return 0;
}
