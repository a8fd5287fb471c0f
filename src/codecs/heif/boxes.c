#include "codecs/heif/boxes.h"

#include "base/bytes.h"
#include "codecs/span.h"

enum { LONG_HEAD_SIZE = 16, TYPE_SIZE = 4 };

/* Of the box that starts at `head` and has `room` bytes to lie in. False if it has no head. */
static bool measure(struct span head, uint64_t room, size_t *head_size, uint64_t *size)
{
    enum { TO_THE_END = 0, LONG_SIZE = 1 };

    if (head.size < BOX_HEAD_SIZE)
        return false;
    *head_size = BOX_HEAD_SIZE;
    *size = load_be32(head.data);
    if (*size == TO_THE_END) {
        *size = room;
    } else if (*size == LONG_SIZE && head.size >= LONG_HEAD_SIZE) {
        *head_size = LONG_HEAD_SIZE;
        *size = (uint64_t)load_be32(head.data + 8) << 32 | load_be32(head.data + 12);
    }
    return *size >= *head_size;
}

bool box_next(struct span *rest, struct box *box)
{
    size_t head_size;
    uint64_t size;

    if (!measure(*rest, rest->size, &head_size, &size) || size > rest->size)
        return false;
    *box = (struct box){ rest->data, { rest->data + head_size, (size_t)size - head_size } };
    *rest = span_after(*rest, (size_t)size);
    return true;
}

struct span box_find(struct span boxes, const char *type)
{
    for (struct box box; box_next(&boxes, &box);) {
        if (box_is(box, type))
            return box.body;
    }
    return (struct span){ 0 };
}

uint32_t box_take_number(struct span *rest, size_t size)
{
    uint32_t number = 0;

    for (size_t i = 0; i < size && size <= rest->size; i++)
        number = number << 8 | rest->data[i];
    *rest = span_after(*rest, size);
    return number;
}

bool heif_has_brand(struct span head, const char *brands)
{
    if (!span_has_at(head, 4, BYTES("ftyp")))
        return false;

    size_t end = min_size(load_be32(head.data), head.size);

    for (size_t at = BOX_HEAD_SIZE; at + TYPE_SIZE <= end; at += TYPE_SIZE) {
        for (size_t i = 0; i < strlen(brands); i += TYPE_SIZE + 1) {
            if (memcmp(head.data + at, brands + i, TYPE_SIZE) == 0)
                return true;
        }
    }
    return false;
}

enum imgpre_status heif_read_meta(struct reader *reader, struct heif_meta *meta)
{
    uint64_t end = reader->source->size;
    uint64_t size;

    *meta = (struct heif_meta){ 0 };
    for (uint64_t at = 0; at < end; at += size) {
        struct span head;
        size_t head_size;

        TRY(source_peek(reader->source, at, LONG_HEAD_SIZE, &head, reader->error));
        if (!measure(head, end - at, &head_size, &size))
            break;

        struct box box = { head.data };
        bool is_needed =
            at == 0 || box_is(box, "meta") || box_is(box, "moov") || box_is(box, "mdat");

        if (size > end - at && is_needed)
            return fail(reader->error, IMGPRE_ERR_DATA, "the file is cut short");
        /* Phones append records of their own, which need not be boxes. */
        if (size > end - at)
            break;
        meta->has_movie |= box_is(box, "moov");
        if (box_is(box, "meta") && !meta->offset && size >= head_size + BOX_VERSION_SIZE) {
            meta->offset = at + head_size + BOX_VERSION_SIZE;
            TRY(reader_keep_bytes(reader, meta->offset, (size_t)(at + size - meta->offset),
                                  &meta->boxes));
        }
    }
    return IMGPRE_OK;
}

size_t box_take_id_size(struct span *body)
{
    return box_take_number(body, BOX_VERSION_SIZE) >> 24 == 0 ? 2 : 4;
}

uint32_t heif_primary_item(struct span meta)
{
    struct span body = box_find(meta, "pitm");
    size_t id_size = box_take_id_size(&body);

    return box_take_number(&body, id_size);
}

uint32_t heif_first_tile(struct span meta, uint32_t item)
{
    struct span table = box_find(meta, "iref");
    size_t id_size = box_take_id_size(&table);

    for (struct box box; box_next(&table, &box);) {
        if (box_is(box, "dimg") && box_take_number(&box.body, id_size) == item &&
            box_take_number(&box.body, 2) > 0)
            return box_take_number(&box.body, id_size);
    }
    return item;
}

struct span heif_all_properties(struct span meta)
{
    return box_find(box_find(meta, "iprp"), "ipco");
}

static void visit_table(struct span table, association_visitor *visit, void *context)
{
    size_t id_size = box_take_number(&table, 1) == 0 ? 2 : 4;
    size_t number_size = box_take_number(&table, 3) & 1 ? 2 : 1;
    /* The top bit says whether the property is essential. */
    uint32_t number_mask = number_size == 2 ? LAST_PROPERTY : INT8_MAX;

    for (uint32_t entries = box_take_number(&table, 4); entries > 0 && table.size > 0; entries--) {
        uint32_t item = box_take_number(&table, id_size);

        for (uint32_t count = box_take_number(&table, 1); count > 0 && table.size >= number_size;
             count--) {
            struct span bytes = { table.data, number_size };
            uint32_t property = box_take_number(&table, number_size) & number_mask;

            visit(context, (struct association){ item, property, bytes });
        }
    }
}

void heif_visit_associations(struct span meta, association_visitor *visit, void *context)
{
    struct span boxes = box_find(meta, "iprp");

    for (struct box box; box_next(&boxes, &box);) {
        if (box_is(box, "ipma"))
            visit_table(box.body, visit, context);
    }
}

struct property_search {
    uint32_t item;
    uint32_t numbers[MOST_PROPERTIES];
    size_t count;
};

static void note_property(void *context, struct association association)
{
    struct property_search *search = context;

    if (association.item == search->item && search->count < MOST_PROPERTIES)
        search->numbers[search->count++] = association.property;
}

void heif_list_properties(struct span meta, uint32_t item, struct heif_properties *properties)
{
    struct property_search search = { item };

    heif_visit_associations(meta, note_property, &search);
    properties->count = 0;
    for (size_t i = 0; i < search.count; i++) {
        struct span all = heif_all_properties(meta);
        struct box box;

        for (uint32_t number = 1; number <= search.numbers[i] && box_next(&all, &box); number++) {
            if (number == search.numbers[i])
                properties->at[properties->count++] = box;
        }
    }
}

static bool names_alpha(struct span urn)
{
    static const char *const names[] = { "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha",
                                         "urn:mpeg:hevc:2015:auxid:1" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_starts_with(urn, names[i], strlen(names[i]) + 1))
            return true;
    }
    return false;
}

bool heif_has_maps(struct span meta)
{
    struct span all = heif_all_properties(meta);

    for (struct box box; box_next(&all, &box);) {
        if (box_is(box, "auxC") && !names_alpha(span_after(box.body, BOX_VERSION_SIZE)))
            return true;
    }
    return false;
}
