#include "chain/losses.h"

#include "engine/stages/orient.h"

static bool moves_pixels(struct worker *worker)
{
    const struct image_info *info = worker_info(worker);
    const struct plan *plan = worker_plan(worker);
    struct matrix identity = matrix_identity();

    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (plan->transform.at[row][column] != identity.at[row][column])
                return true;
        }
    }
    return plan->shape.width != info->shape.width || plan->shape.height != info->shape.height ||
           (info->metadata.orientation != ORIENT_UPRIGHT && !worker->chain->options.no_orient);
}

const char *find_loss(struct worker *worker, const struct encoding *encoding)
{
    if (encoding->format->is_read_only)
        return "its format, which imgpre only reads";

    const struct image_info *info = worker_info(worker);
    struct shape read = info->shape;
    struct shape made = worker_plan(worker)->shape;
    struct shape stored = encoding->format->writing->stored_shape(made, encoding->extension);

    if (info->has_more_frames)
        return "all its frames but the first";
    if (info->dropped.bands || stored.channels < min_int(read.channels, made.channels))
        return "some of its bands";
    if (info->is_cmyk)
        return "its CMYK inks";
    if (info->labels.were_integers)
        return "its type of integer";
    if ((size_t)info->stored_bits > 8 * sample_size(read.type) ||
        (stored.type < read.type && stored.type < made.type))
        return "some of its depth";
    if (metadata_has_geometry(&info->metadata) && moves_pixels(worker))
        return "what its tags say of where its pixels lie (GeoTIFF, OME)";
    return info->unkept;
}
