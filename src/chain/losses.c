#include "chain/losses.h"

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
    if (info->dropped.bands || worker_plan(worker)->traits.drops_bands ||
        stored.channels < min_int(read.channels, made.channels))
        return "some of its bands";
    if (info->is_cmyk)
        return "its CMYK inks";
    if (info->labels.were_integers)
        return "its type of integer";
    if ((size_t)info->stored_bits > 8 * sample_size(read.type) ||
        (stored.type < read.type && stored.type < made.type))
        return "some of its depth";
    if (metadata_has_geometry(&info->metadata) && worker_reshapes(worker))
        return "what its tags say of where its pixels lie (OME)";
    if (!georeference_can_follow(&info->metadata.georeference, worker_whole_move(worker)))
        return "what its tags say of where its pixels lie (GeoTIFF)";
    if (worker_plan(worker)->traits.no_data.is_lost)
        return "its no-data value";
    return info->unkept;
}
