#include "codecs/tiff/geo_tags.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "codecs/tiff/pages.h"

enum { TAG_NO_DATA = 42113, LONGEST_NO_DATA = 400, MOST_VALUES = 1 << 20 };

static const struct {
    uint16_t tag, type;
    size_t size; /* of a value */
} tags[GEO_PARTS] = {
    [GEO_SCALE] = { 33550, IFD_DOUBLE, 8 },  [GEO_TIEPOINTS] = { 33922, IFD_DOUBLE, 8 },
    [GEO_MATRIX] = { 34264, IFD_DOUBLE, 8 }, [GEO_POLYNOMIALS] = { 50844, IFD_DOUBLE, 8 },
    [GEO_KEYS] = { 34735, IFD_SHORT, 2 },    [GEO_KEY_NUMBERS] = { 34736, IFD_DOUBLE, 8 },
    [GEO_KEY_TEXT] = { 34737, IFD_TEXT, 1 },
};

union double_bits {
    uint64_t bits;
    double real;
};

/* GEO_PARTS for any other tag. */
static enum geo_part part_of(uint16_t tag)
{
    enum geo_part part = 0;

    while (part < GEO_PARTS && tags[part].tag != tag)
        part++;
    return part;
}

bool tiff_is_geo_tag(uint16_t tag)
{
    return tag == TAG_NO_DATA || part_of(tag) < GEO_PARTS;
}

/* Some writers follow their locale, and put a comma. */
static bool parse_no_data(char *text, double *value)
{
    text += strspn(text, " ");
    text[strcspn(text, " \r\n")] = '\0';
    if (strchr(text, ','))
        *strchr(text, ',') = '.';

    const char *word = text + (*text == '-' || *text == '+');

    if (strcasecmp(word, "nan") == 0)
        *value = NAN;
    else if (strncasecmp(word, "inf", 3) == 0)
        *value = *text == '-' ? -INFINITY : INFINITY;
    else
        return number_parse(text, value);
    return true;
}

struct no_data tiff_read_no_data(const struct reader *reader)
{
    struct ifd ifd;
    struct ifd_entry entry;
    char text[LONGEST_NO_DATA + 1] = "";
    double value;

    if (!tiff_page_directory(reader, &ifd) || !ifd_find(ifd, TAG_NO_DATA, &entry) ||
        entry.size > LONGEST_NO_DATA ||
        source_read(reader->source, entry.offset, text, entry.size, NULL) != IMGPRE_OK ||
        !parse_no_data(text, &value))
        return (struct no_data){ 0 };
    return (struct no_data){ .is_declared = true, .value = value };
}

/* Writers do not all keep to the type that is prescribed. */
static double load_value(const struct ifd *ifd, struct ifd_entry entry, size_t index)
{
    entry.size /= entry.count;
    entry.offset += index * entry.size;
    entry.count = 1;

    uint64_t bits = ifd_load(ifd, entry.offset, entry.size);
    union {
        uint32_t bits;
        float real;
    } single = { (uint32_t)bits };

    if (entry.type == IFD_DOUBLE)
        return (union double_bits){ bits }.real;
    if (entry.type == IFD_FLOAT)
        return single.real;
    return entry.size == 1 ? (double)bits : ifd_number(ifd, &entry);
}

static bool is_sound(const struct ifd_entry *entry, const struct source *source)
{
    return entry->count <= MOST_VALUES && entry->size >= entry->count &&
           entry->offset <= source->size && entry->size <= source->size - entry->offset;
}

enum imgpre_status tiff_read_georeference(struct reader *reader)
{
    struct georeference *geo = &reader->info.metadata.georeference;
    struct ifd ifd;

    if (!tiff_page_directory(reader, &ifd))
        return IMGPRE_OK;
    for (struct ifd_entry entry; ifd_next(&ifd, &entry);) {
        enum geo_part part = part_of(entry.tag);
        struct span bytes;

        if (part == GEO_PARTS || entry.count == 0 || geo->parts[part].count)
            continue;
        if (!is_sound(&entry, reader->source)) {
            *geo = (struct georeference){ 0 };
            reader->info.unkept = "its damaged GeoTIFF tags";
            snprintf(reader->warning, sizeof reader->warning,
                     "its GeoTIFF tags are damaged, and are left out");
            break;
        }

        double *values = arena_alloc(reader->arena, entry.count, sizeof *values);

        if (!values)
            return fail_memory(reader->error);
        /* Or else each number would be a read of its own. */
        TRY(source_peek(reader->source, entry.offset, entry.size, &bytes, reader->error));
        for (size_t i = 0; i < entry.count; i++)
            values[i] = load_value(&ifd, entry, i);
        geo->parts[part] = (struct geo_values){ values, entry.count };
    }
    return IMGPRE_OK;
}

static enum imgpre_status add_part(struct extra_list *list, enum geo_part part,
                                   struct geo_values values, struct ifd_style style)
{
    size_t size = tags[part].size;
    uint8_t *bytes = arena_alloc(list->arena, values.count, size);

    if (!bytes)
        return fail_memory(list->error);
    for (size_t i = 0; i < values.count; i++) {
        union double_bits value = { .real = values.at[i] };

        if (tags[part].type != IFD_DOUBLE)
            value.bits = (uint64_t)fmin(fmax(value.real, 0), UINT16_MAX);
        ifd_store(style, bytes + i * size, size, value.bits);
    }
    return extra_list_add(list, (struct extra){ .id = tags[part].tag,
                                                .data = { bytes, values.count * size },
                                                .type = tags[part].type,
                                                .count = values.count });
}

static enum imgpre_status add_no_data(struct extra_list *list, double value)
{
    struct number_text number = number_format(isfinite(value) ? value : 0);
    const char *text = number.text;

    if (!isfinite(value))
        text = isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";

    size_t size = strlen(text) + 1;
    const uint8_t *copy = arena_copy(list->arena, text, size);

    if (!copy)
        return fail_memory(list->error);
    return extra_list_add(
        list, (struct extra){
                  .id = TAG_NO_DATA, .data = { copy, size }, .type = IFD_TEXT, .count = size });
}

enum imgpre_status tiff_add_geo_extras(struct metadata *metadata, struct arena *arena,
                                       struct imgpre_error *error)
{
    struct extra *others = metadata->extras;
    struct extra_list list = { &metadata->extras, arena, error };

    for (enum geo_part part = 0; part < GEO_PARTS; part++) {
        if (metadata->georeference.parts[part].count)
            TRY(add_part(&list, part, metadata->georeference.parts[part], metadata->tag_style));
    }
    if (metadata->no_data.is_declared)
        TRY(add_no_data(&list, metadata->no_data.value));
    *list.end = others;
    return IMGPRE_OK;
}
