#include "items/companions/mask_map.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

/* Stands for whatever a mask of floats or wide integers holds that no map can list. */
enum { NO_ID = LARGEST_MASK_LABEL + 1 };

static size_t entry_count(const struct mask_map *map)
{
    return map->entries.size / sizeof(struct mask_map_entry);
}

void mask_map_free(struct mask_map *map)
{
    buffer_free(&map->entries);
}

uint64_t mask_map_hash(const struct mask_map *map)
{
    const struct mask_map_entry *entries = map->entries.data;
    uint64_t hash = hash_mix(map->has_colors) + (map->has_rest ? map->rest + 1U : 0);

    for (size_t i = 0; i < entry_count(map); i++)
        hash = hash_mix(hash) + ((uint64_t)entries[i].from << 16 | entries[i].to);
    return hash_mix(hash);
}

static uint32_t float_id(float value)
{
    return value >= 0 && value <= LARGEST_MASK_LABEL && value == floorf(value) ? (uint32_t)value
                                                                               : NO_ID;
}

static uint32_t pixel_value(const struct mask_map *map, const uint8_t *pixel, struct shape shape)
{
    if (shape.type == SAMPLE_F32)
        return float_id(*(const float *)pixel);
    if (!map->has_colors)
        return shape.type == SAMPLE_U8 ? *pixel : *(const uint16_t *)pixel;
    if (shape_colors(shape) < 3)
        return pixel[0] * 0x010101U;
    return (uint32_t)pixel[0] << 16 | (uint32_t)pixel[1] << 8 | pixel[2];
}

static bool look_up(const struct mask_map *map, struct mask_map_entry *pixel)
{
    const struct mask_map_entry *entry = bsearch(pixel, map->entries.data, entry_count(map),
                                                 sizeof *pixel, compare_mask_map_entries);

    if (entry)
        pixel->to = entry->to;
    else
        pixel->to = map->has_rest ? map->rest : (uint16_t)pixel->from;
    return entry || map->has_rest || (!map->has_colors && pixel->from != NO_ID);
}

static enum imgpre_status refuse_pixel(const struct mask_map *map, uint32_t value, int x, int y,
                                       struct imgpre_error *error)
{
    if (map->has_colors)
        return fail(error, IMGPRE_ERR_DATA,
                    "its colour #%06x, at %d,%d, is not in --mask-map; add it, or a row for * to "
                    "take all the others",
                    (unsigned)value, x, y);
    return fail(error, IMGPRE_ERR_DATA,
                "its value at %d,%d is no id from 0 to %d; give --mask-map a row for *", x, y,
                LARGEST_MASK_LABEL);
}

static enum imgpre_status map_row(const struct mask_map *map, const struct image *mask,
                                  const struct image *labels, int y, struct imgpre_error *error)
{
    void *row = view_row(&labels->view, y);
    /* Masks are long runs of one value, which is looked up once. */
    struct mask_map_entry run = { .from = UINT32_MAX };

    for (int x = 0; x < mask->shape.width; x++) {
        uint32_t value = pixel_value(map, view_at(&mask->view, x, y), mask->shape);

        if (value != run.from) {
            run.from = value;
            if (!look_up(map, &run))
                return refuse_pixel(map, value, x, y, error);
        }
        if (labels->shape.type == SAMPLE_U8)
            ((uint8_t *)row)[x] = (uint8_t)run.to;
        else
            ((uint16_t *)row)[x] = run.to;
    }
    return IMGPRE_OK;
}

enum imgpre_status mask_map_apply(const struct mask_map *map, const struct image *mask,
                                  struct image *labels, struct arena *arena,
                                  struct imgpre_error *error)
{
    struct shape in = mask->shape;
    bool keeps_wide_ids = in.type != SAMPLE_U8 && !map->has_rest;

    if (shape_has_bands(in) && !in.picture_channels)
        return fail(error, IMGPRE_ERR_SHAPE, "it has %d bands, but --mask-map has colours",
                    in.channels);
    if (map->has_colors && in.type != SAMPLE_U8)
        return fail(error, IMGPRE_ERR_SHAPE, "it has %s samples, but --mask-map has 8-bit colours",
                    sample_name(in.type));

    labels->shape =
        color_shape(in.width, in.height, 1,
                    keeps_wide_ids || map->largest > UINT8_MAX ? SAMPLE_U16 : SAMPLE_U8);
    TRY(view_alloc(&labels->view, arena, shape_rect(in), shape_pixel_size(labels->shape), error));
    for (int y = 0; y < in.height; y++)
        TRY(map_row(map, mask, labels, y, error));
    return IMGPRE_OK;
}
