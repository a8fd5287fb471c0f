/*
 * Directories of tags, as TIFF, EXIF and MPF store them. What lies outside the source, or cannot
 * be read, counts as absent.
 */
#ifndef CODECS_IFD_H
#define CODECS_IFD_H

#include "io/source.h"

enum ifd_type {
    IFD_BYTE = 1,
    IFD_TEXT = 2,
    IFD_SHORT = 3,
    IFD_LONG = 4,
    IFD_RATIONAL = 5,
    IFD_SIGNED_SHORT = 8,
    IFD_SIGNED_LONG = 9,
    IFD_FLOAT = 11,
    IFD_DOUBLE = 12,
    IFD_POINTER = 13,
    IFD_LONG8 = 16,
    IFD_POINTER8 = 18,
};

/* Those that more than one file needs. */
enum {
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_STRIP_OFFSETS = 273,
    TAG_STRIP_SIZES = 279,
    TAG_CHILDREN = 330,
    TAG_JPEG_OFFSET = 513,
    TAG_JPEG_SIZE = 514,
    TAG_EXIF = 34665,
    TAG_GPS = 34853,
    TAG_INTEROPERABILITY = 40965,
};

struct ifd_style {
    bool is_big_endian;
    bool is_wide; /* BigTIFF */
};

struct ifd {
    struct source *source;
    struct ifd_style style;
    uint64_t position; /* of the next entry; after the last, of the link to the next directory */
    uint64_t entries_left;
};

struct ifd_entry {
    uint16_t tag, type;
    uint64_t count;
    uint64_t position;     /* of the entry */
    uint64_t offset, size; /* of its values, which may reach past the source's end */
};

/* The size of an offset, which is also that of an entry's count and of its room for values. */
static inline size_t ifd_word_size(struct ifd_style style)
{
    return style.is_wide ? 8 : 4;
}

static inline size_t ifd_count_size(struct ifd_style style)
{
    return style.is_wide ? 8 : 2;
}

static inline size_t ifd_entry_size(struct ifd_style style)
{
    return 4 + 2 * ifd_word_size(style);
}

/* Reads the header at the source's start, and enters the first directory. */
bool ifd_open(struct ifd *ifd, struct source *source);

/* The header's link. */
uint64_t ifd_first_offset(const struct ifd *ifd);

/* Moves to another directory of the same source. */
bool ifd_enter(struct ifd *ifd, uint64_t offset);

bool ifd_next(struct ifd *ifd, struct ifd_entry *entry);

/* Among the entries that are left. */
bool ifd_find(struct ifd ifd, uint16_t tag, struct ifd_entry *entry);

/* A number of 1 to 8 bytes, or 0. */
uint64_t ifd_load(const struct ifd *ifd, uint64_t offset, size_t size);
void ifd_store(struct ifd_style style, uint8_t *out, size_t size, uint64_t value);
void ifd_append(struct buffer *out, struct ifd_style style, size_t size, uint64_t value);

/* All of a header but its link. */
void ifd_append_header(struct buffer *out, struct ifd_style style);

/* The bits of one of the entry's values. */
uint64_t ifd_element(const struct ifd *ifd, const struct ifd_entry *entry, uint64_t index);

/* 0 unless the entry holds one integer. Writers do not all keep to the type that is prescribed. */
uint64_t ifd_integer(const struct ifd *ifd, const struct ifd_entry *entry);

/* The same, or a fraction. */
double ifd_number(const struct ifd *ifd, const struct ifd_entry *entry);

#endif
