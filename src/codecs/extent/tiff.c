/* A TIFF ends with the last thing that any of its directories points to. */
#include "base/size.h"
#include "codecs/extent/formats.h"
#include "codecs/ifd.h"

enum { HEADER_SIZE = 16, MOST_STEPS = 1 << 22, DEEPEST = 4 };
enum { TAG_TILE_OFFSETS = 324, TAG_TILE_SIZES = 325 };

static const struct {
    uint16_t offsets, sizes;
} data_tags[] = {
    { TAG_STRIP_OFFSETS, TAG_STRIP_SIZES },
    { TAG_TILE_OFFSETS, TAG_TILE_SIZES },
    { TAG_JPEG_OFFSET, TAG_JPEG_SIZE },
};

static const uint16_t directory_tags[] = { TAG_CHILDREN, TAG_EXIF, TAG_GPS, TAG_INTEROPERABILITY };

struct survey {
    struct inflow *inflow;
    struct source source; /* all that is ahead */
    uint64_t end;
    uint64_t steps_left; /* so that directories in a loop end it */
};

static bool include(struct survey *survey, uint64_t offset, uint64_t size)
{
    if (size > LARGEST_PIPED_INPUT || !inflow_at(survey->inflow, offset, (size_t)size))
        return false;

    struct span ahead = inflow_ahead(survey->inflow);

    source_open_memory(&survey->source, ahead.data, ahead.size);
    if (offset + size > survey->end)
        survey->end = offset + size;
    return true;
}

static bool spend(struct survey *survey, uint64_t steps)
{
    if (steps > survey->steps_left)
        return false;
    survey->steps_left -= steps;
    return true;
}

static bool include_data(struct survey *survey, const struct ifd *ifd)
{
    for (size_t tag = 0; tag < COUNT_OF(data_tags); tag++) {
        struct ifd_entry offsets;
        struct ifd_entry sizes;

        if (!ifd_find(*ifd, data_tags[tag].offsets, &offsets))
            continue;
        if (!ifd_find(*ifd, data_tags[tag].sizes, &sizes) || sizes.count < offsets.count ||
            !spend(survey, offsets.count))
            return false;
        for (uint64_t i = 0; i < offsets.count; i++) {
            if (!include(survey, ifd_element(ifd, &offsets, i), ifd_element(ifd, &sizes, i)))
                return false;
        }
    }
    return true;
}

static bool include_chain(struct survey *survey, struct ifd ifd, uint64_t offset, int depth);

static bool include_children(struct survey *survey, const struct ifd *ifd, int depth)
{
    for (size_t tag = 0; tag < COUNT_OF(directory_tags); tag++) {
        struct ifd_entry entry;

        if (!ifd_find(*ifd, directory_tags[tag], &entry))
            continue;
        if (depth == DEEPEST || !spend(survey, entry.count))
            return false;
        for (uint64_t i = 0; i < entry.count; i++) {
            if (!include_chain(survey, *ifd, ifd_element(ifd, &entry, i), depth + 1))
                return false;
        }
    }
    return true;
}

static bool include_chain(struct survey *survey, struct ifd ifd, uint64_t offset, int depth)
{
    size_t word = ifd_word_size(ifd.style);

    while (offset) {
        if (!include(survey, offset, ifd_count_size(ifd.style)) || !ifd_enter(&ifd, offset) ||
            !spend(survey, ifd.entries_left + 1) ||
            !include(survey, ifd.position, ifd.entries_left * ifd_entry_size(ifd.style) + word))
            return false;

        struct ifd rest = ifd;
        struct ifd_entry entry;

        while (ifd_next(&rest, &entry)) {
            if (!include(survey, entry.offset, entry.size))
                return false;
        }
        if (!include_data(survey, &ifd) || !include_children(survey, &ifd, depth))
            return false;
        offset = ifd_load(&rest, rest.position, word);
    }
    return true;
}

bool tiff_extent(struct inflow *inflow, uint64_t *end)
{
    struct survey survey = { .inflow = inflow, .steps_left = MOST_STEPS };
    struct ifd ifd;

    if (!include(&survey, 0, HEADER_SIZE))
        return false;
    ifd_open(&ifd, &survey.source); /* for the style: the directory need not have come yet */

    bool is_whole = include_chain(&survey, ifd, ifd_first_offset(&ifd), 0);

    *end = survey.end;
    return is_whole;
}
