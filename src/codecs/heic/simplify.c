#include "codecs/heic/simplify.h"

#include "base/bytes.h"
#include "codecs/heif/boxes.h"

enum { COUNT_SIZE = 2 };

/* Writes the reference at `out`, which is not past it, and gives its new size. */
static size_t narrow(uint8_t *out, struct box reference, size_t id_size, uint32_t primary)
{
    size_t size = (size_t)(reference.body.data - reference.start) + reference.body.size;
    size_t targets_start = BOX_HEAD_SIZE + id_size + COUNT_SIZE;

    if (!(box_is(reference, "cdsc") || box_is(reference, "auxl")) ||
        size != BOX_HEAD_SIZE + reference.body.size || size < targets_start + 2 * id_size) {
        memmove(out, reference.start, size);
        return size;
    }

    struct span targets = { reference.start + targets_start, size - targets_start };
    const uint8_t *kept = targets.data;

    while (targets.size >= id_size) {
        const uint8_t *target = targets.data;

        if (box_take_number(&targets, id_size) == primary)
            kept = target;
    }
    memmove(out, reference.start, targets_start);
    memmove(out + targets_start, kept, id_size);
    store_be32(out, (uint32_t)(targets_start + id_size));
    store_be16(out + targets_start - COUNT_SIZE, 1);
    return targets_start + id_size;
}

/* The bytes that are saved pad the name in the first box, the handler, so no later byte moves. */
static void narrow_references(uint8_t *meta, size_t size)
{
    struct span boxes = { meta, size };
    struct span table = box_find(boxes, "iref");
    uint32_t primary = heif_primary_item(boxes);
    struct box handler;

    if (table.size < BOX_VERSION_SIZE || !box_next(&boxes, &handler) || !box_is(handler, "hdlr"))
        return;

    uint8_t *handler_end = meta + (boxes.data - meta);
    uint8_t *table_start = meta + (table.data - meta) - BOX_HEAD_SIZE;
    uint8_t *out = table_start + BOX_HEAD_SIZE + BOX_VERSION_SIZE;

    if (load_be32(meta) != (size_t)(handler_end - meta) ||
        load_be32(table_start) != BOX_HEAD_SIZE + table.size)
        return;

    size_t id_size = box_take_id_size(&table);

    for (struct box reference; box_next(&table, &reference);)
        out += narrow(out, reference, id_size, primary);

    size_t saved = (size_t)(table.data - out);

    store_be32(meta, load_be32(meta) + (uint32_t)saved);
    store_be32(table_start, load_be32(table_start) - (uint32_t)saved);
    memmove(handler_end + saved, handler_end, (size_t)(out - handler_end));
    memset(handler_end, 0, saved);
}

static void detach_transformation(void *context, struct association association)
{
    const bool *transforms = context;

    if (transforms[association.property])
        memset((uint8_t *)association.bytes.data, 0, association.bytes.size);
}

void heic_simplify(uint8_t *meta, size_t size)
{
    narrow_references(meta, size);

    struct span properties = heif_all_properties((struct span){ meta, size });
    bool transforms[LAST_PROPERTY + 1] = { false };
    struct box box;

    for (size_t number = 1; number <= LAST_PROPERTY && box_next(&properties, &box); number++)
        transforms[number] = box_is(box, "clap") || box_is(box, "irot") || box_is(box, "imir");
    heif_visit_associations((struct span){ meta, size }, detach_transformation, transforms);
}
