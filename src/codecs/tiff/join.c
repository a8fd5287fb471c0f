/*
 * A directory ends in a link to the next, as the header does in one to the first. So each page is
 * written as that link, its strips, the values of its tags, and its directory without a link.
 */
#include "codecs/tiff/join.h"

#include "base/size.h"
#include "codecs/tiff/tags.h"

/* What follows a page's strips. */
struct tail {
    struct buffer bytes;
    struct ifd_style style;
    uint64_t offset; /* in the joined file */
    uint64_t shift;  /* from the strips' old offsets to their new ones */
    const uint8_t *page;
};

/* Values and directories start at even offsets. */
static uint64_t align(struct tail *tail)
{
    if ((tail->offset + tail->bytes.size) % 2)
        buffer_add_char(&tail->bytes, '\0');
    return tail->offset + tail->bytes.size;
}

static uint64_t copy_directory(struct tail *tail, struct ifd ifd);

/* Gives the type that they now have. */
static uint16_t copy_values(struct tail *tail, struct buffer *values, const struct ifd *ifd,
                            const struct ifd_entry *entry)
{
    struct ifd_style style = tail->style;
    struct ifd child = *ifd;

    if (entry->tag == TAG_STRIP_OFFSETS) {
        for (uint64_t i = 0; i < entry->count; i++)
            ifd_append(values, style, ifd_word_size(style),
                       ifd_element(ifd, entry, i) + tail->shift);
        return style.is_wide ? IFD_LONG8 : IFD_LONG;
    }
    if (tiff_points_to_directory(entry) && ifd_enter(&child, ifd_integer(ifd, entry))) {
        ifd_append(values, style, ifd_word_size(style), copy_directory(tail, child));
        ifd_append(&tail->bytes, style, ifd_word_size(style), 0);
        return style.is_wide ? IFD_POINTER8 : entry->type;
    }
    buffer_add(values, tail->page + entry->offset, (size_t)entry->size);
    return entry->type;
}

/* All but its link. Gives its offset. */
static uint64_t copy_directory(struct tail *tail, struct ifd ifd)
{
    static const uint8_t padding[sizeof(uint64_t)];
    struct ifd_style style = tail->style;
    size_t word = ifd_word_size(style);
    struct buffer entries = { 0 };

    ifd_append(&entries, style, ifd_count_size(style), ifd.entries_left);
    for (struct ifd_entry entry; ifd_next(&ifd, &entry);) {
        struct buffer values = { 0 };

        ifd_append(&entries, style, 2, entry.tag);
        ifd_append(&entries, style, 2, copy_values(tail, &values, &ifd, &entry));
        ifd_append(&entries, style, word, entry.count);
        if (values.size <= word) {
            buffer_add(&entries, buffer_text(&values), values.size);
            buffer_add(&entries, padding, word - values.size);
        } else {
            ifd_append(&entries, style, word, align(tail));
            buffer_add(&tail->bytes, values.data, values.size);
        }
        entries.failed |= values.failed;
        buffer_free(&values);
    }

    uint64_t offset = align(tail);

    buffer_add(&tail->bytes, buffer_text(&entries), entries.size);
    tail->bytes.failed |= entries.failed;
    buffer_free(&entries);
    return offset;
}

static enum imgpre_status put_number(struct tiff_joiner *joiner, size_t size, uint64_t value,
                                     struct imgpre_error *error)
{
    uint8_t bytes[sizeof value];

    ifd_store(joiner->style, bytes, size, value);
    return sink_write(joiner->sink, bytes, size, error);
}

/* Later pages may be larger than the first, so classic TIFF must hold it twice over. */
static enum imgpre_status put_header(struct tiff_joiner *joiner, struct ifd_style style,
                                     struct span page, struct imgpre_error *error)
{
    struct buffer header = { 0 };

    joiner->style = style;
    joiner->style.is_wide |= size_mul(page.size, joiner->expected_pages) > UINT32_MAX / 2;
    ifd_append_header(&header, joiner->style);

    enum imgpre_status status = buffer_status(&header, error);

    if (status == IMGPRE_OK)
        status = sink_write(joiner->sink, header.data, header.size, error);
    buffer_free(&header);
    return status;
}

/* The writer puts them one after another. */
static bool find_strips(const struct ifd *ifd, struct span page, struct span *strips)
{
    struct ifd_entry offsets;
    struct ifd_entry sizes;

    if (!ifd_find(*ifd, TAG_STRIP_OFFSETS, &offsets) || !ifd_find(*ifd, TAG_STRIP_SIZES, &sizes))
        return false;

    uint64_t start = ifd_element(ifd, &offsets, 0);
    uint64_t end =
        ifd_element(ifd, &offsets, offsets.count - 1) + ifd_element(ifd, &sizes, sizes.count - 1);

    *strips = (struct span){ page.data + start, (size_t)(end - start) };
    return true;
}

static enum imgpre_status put_page(struct tiff_joiner *joiner, const struct ifd *ifd,
                                   struct span strips, struct tail *tail,
                                   struct imgpre_error *error)
{
    size_t word = ifd_word_size(joiner->style);
    uint64_t start = joiner->sink->size + word;

    tail->style = joiner->style;
    tail->offset = start + strips.size;
    tail->shift = start - (uint64_t)(strips.data - tail->page);

    uint64_t directory = copy_directory(tail, *ifd);

    TRY(buffer_status(&tail->bytes, error));
    if (!joiner->style.is_wide &&
        (ifd->style.is_wide || tail->offset + tail->bytes.size + word > UINT32_MAX))
        return fail(error, IMGPRE_ERR_LIMIT,
                    "its pages pass the 4 GiB of a TIFF, which the first gave no sign of; write "
                    "them to a folder");
    TRY(put_number(joiner, word, directory, error));
    TRY(sink_write(joiner->sink, strips.data, strips.size, error));
    return sink_write(joiner->sink, tail->bytes.data, tail->bytes.size, error);
}

enum imgpre_status tiff_joiner_add(struct tiff_joiner *joiner, struct span page,
                                   struct imgpre_error *error)
{
    struct source source = { 0 };
    struct span strips;
    struct ifd ifd;

    source_open_memory(&source, page.data, page.size);
    if (!ifd_open(&ifd, &source) || !find_strips(&ifd, page, &strips))
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "only a TIFF of strips can become a page");
    if (joiner->pages++ == 0)
        TRY(put_header(joiner, ifd.style, page, error));
    if (ifd.style.is_big_endian != joiner->style.is_big_endian)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "tags of both byte orders cannot share a TIFF; drop --keep-metadata");

    struct tail tail = { .page = page.data };
    enum imgpre_status status = put_page(joiner, &ifd, strips, &tail, error);

    buffer_free(&tail.bytes);
    return status;
}

enum imgpre_status tiff_joiner_finish(struct tiff_joiner *joiner, struct imgpre_error *error)
{
    return put_number(joiner, ifd_word_size(joiner->style), 0, error);
}
