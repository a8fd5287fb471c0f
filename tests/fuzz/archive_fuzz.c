/* Tars and zips: listing them, with their links, notes and companions, and reading each. */
#include "fuzz.h"
#include "items/archives/list.h"

/* A few bytes can stand for gigabytes of zeros. */
enum { LARGEST_MEMBER = 1 << 20 };

static void read_member(const struct member *member)
{
    struct imgpre_error error = { 0 };
    struct source source = { 0 };
    struct span bytes;

    if (member->size <= LARGEST_MEMBER && succeeded(member_open(member, &source, &error), &error) &&
        succeeded(source_peek(&source, 0, LARGEST_MEMBER, &bytes, &error), &error))
        require(bytes.size == member->size);
    source_free(&source);
}

static void read_sample(const struct member *image)
{
    read_member(image);
    for (const struct companion *at = image->companions; at; at = at->next)
        read_member(at->member);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct archive_input input = { .path = input_as_file(data, size),
                                         .kind = archive_kind_of((struct span){ data, size }),
                                         .title = "input",
                                         .folder = "",
                                         .name_prefix = "" };
    struct imgpre_error error = { 0 };
    struct item_list list = { .rules = { .takes_samples = true, .takes_packed_masks = true } };

    if (input.kind != KIND_OTHER && succeeded(list_archive(&list, &input, &error), &error)) {
        for (size_t i = 0; i < list.count; i++)
            read_sample(item_list_at(&list, i)->member);
    }
    item_list_free(&list);
    return 0;
}
