#include "codecs/ifd.h"

#include "base/size.h"

enum { INTEL = 0x4949, MOTOROLA = 0x4d4d, CLASSIC_TIFF = 42, BIGTIFF = 43 };

static bool has_room(const struct ifd *ifd, uint64_t offset, uint64_t size)
{
    return offset <= ifd->source->size && size <= ifd->source->size - offset;
}

uint64_t ifd_load(const struct ifd *ifd, uint64_t offset, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    uint64_t value = 0;

    if (!has_room(ifd, offset, size) ||
        source_read(ifd->source, offset, bytes, size, NULL) != IMGPRE_OK)
        return 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[ifd->style.is_big_endian ? i : size - 1 - i];
    return value;
}

void ifd_store(struct ifd_style style, uint8_t *out, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        out[style.is_big_endian ? size - 1 - i : i] = (uint8_t)value;
}

void ifd_append(struct buffer *out, struct ifd_style style, size_t size, uint64_t value)
{
    uint8_t *bytes = buffer_extend(out, size);

    if (bytes)
        ifd_store(style, bytes, size, value);
}

void ifd_append_header(struct buffer *out, struct ifd_style style)
{
    ifd_append(out, style, 2, style.is_big_endian ? MOTOROLA : INTEL);
    ifd_append(out, style, 2, style.is_wide ? BIGTIFF : CLASSIC_TIFF);
    if (style.is_wide) {
        ifd_append(out, style, 2, ifd_word_size(style));
        ifd_append(out, style, 2, 0);
    }
}

uint64_t ifd_first_offset(const struct ifd *ifd)
{
    size_t word = ifd_word_size(ifd->style);

    return ifd_load(ifd, word, word);
}

bool ifd_open(struct ifd *ifd, struct source *source)
{
    *ifd = (struct ifd){ .source = source };

    uint64_t order = ifd_load(ifd, 0, 2);

    if (order != INTEL && order != MOTOROLA)
        return false;
    ifd->style.is_big_endian = order == MOTOROLA;
    ifd->style.is_wide = ifd_load(ifd, 2, 2) == BIGTIFF;
    return ifd_enter(ifd, ifd_first_offset(ifd));
}

bool ifd_enter(struct ifd *ifd, uint64_t offset)
{
    size_t size = ifd_count_size(ifd->style);

    if (offset == 0 || !has_room(ifd, offset, size))
        return false;
    ifd->entries_left = ifd_load(ifd, offset, size);
    ifd->position = offset + size;
    return ifd->entries_left <= UINT16_MAX;
}

static size_t type_size(uint16_t type)
{
    static const uint8_t sizes[] = { 0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8 };

    return type < COUNT_OF(sizes) ? sizes[type] : 0;
}

bool ifd_next(struct ifd *ifd, struct ifd_entry *entry)
{
    size_t word = ifd_word_size(ifd->style);

    if (ifd->entries_left == 0 || !has_room(ifd, ifd->position, ifd_entry_size(ifd->style)))
        return false;
    *entry = (struct ifd_entry){
        .tag = (uint16_t)ifd_load(ifd, ifd->position, 2),
        .type = (uint16_t)ifd_load(ifd, ifd->position + 2, 2),
        .count = ifd_load(ifd, ifd->position + 4, word),
        .position = ifd->position,
        .offset = ifd->position + 4 + word,
    };
    entry->size = size_mul(entry->count, type_size(entry->type));
    if (entry->size > word)
        entry->offset = ifd_load(ifd, entry->offset, word);
    ifd->position += ifd_entry_size(ifd->style);
    ifd->entries_left--;
    return true;
}

bool ifd_find(struct ifd ifd, uint16_t tag, struct ifd_entry *entry)
{
    while (ifd_next(&ifd, entry)) {
        if (entry->tag == tag)
            return true;
    }
    return false;
}

uint64_t ifd_element(const struct ifd *ifd, const struct ifd_entry *entry, uint64_t index)
{
    size_t size = type_size(entry->type);

    return ifd_load(ifd, entry->offset + index * size, size);
}

uint64_t ifd_integer(const struct ifd *ifd, const struct ifd_entry *entry)
{
    switch (entry->type) {
    case IFD_BYTE:
    case IFD_SHORT:
    case IFD_LONG:
    case IFD_SIGNED_SHORT:
    case IFD_SIGNED_LONG:
    case IFD_POINTER:
    case IFD_LONG8:
    case IFD_POINTER8:
        return entry->count == 1 ? ifd_load(ifd, entry->offset, entry->size) : 0;
    default:
        return 0;
    }
}

double ifd_number(const struct ifd *ifd, const struct ifd_entry *entry)
{
    if (entry->type != IFD_RATIONAL)
        return (double)ifd_integer(ifd, entry);

    uint64_t divisor = ifd_load(ifd, entry->offset + 4, 4);

    return divisor ? (double)ifd_load(ifd, entry->offset, 4) / (double)divisor : 0;
}
