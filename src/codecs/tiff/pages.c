#include "codecs/tiff/pages.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/name_set.h"

enum { TAG_KIND = 254, TAG_OLD_KIND = 255, TAG_TILE_WIDTH = 322, TAG_DNG_VERSION = 50706 };
enum { KIND_REDUCED = 1, KIND_MASK = 4, OLD_KIND_REDUCED = 2 };

struct directory {
    uint64_t offset, next;
    double width, height;
    bool is_preview, is_tiled, has_children, is_dng;
};

struct walk {
    struct reader *reader;
    struct ifd ifd;
    struct name_set seen; /* the directories' offsets, as the chain may be a circle */
    uint64_t room;        /* for entries: directories that overlap must not cost without bound */
};

static void note_entry(struct directory *directory, const struct ifd *ifd,
                       const struct ifd_entry *entry)
{
    if (entry->tag == TAG_KIND)
        directory->is_preview |= (ifd_integer(ifd, entry) & (KIND_REDUCED | KIND_MASK)) != 0;
    else if (entry->tag == TAG_OLD_KIND)
        directory->is_preview |= ifd_integer(ifd, entry) == OLD_KIND_REDUCED;
    else if (entry->tag == TAG_WIDTH)
        directory->width = (double)ifd_integer(ifd, entry);
    else if (entry->tag == TAG_HEIGHT)
        directory->height = (double)ifd_integer(ifd, entry);
    directory->is_tiled |= entry->tag == TAG_TILE_WIDTH;
    directory->has_children |= entry->tag == TAG_CHILDREN && entry->count > 0;
    directory->is_dng |= entry->tag == TAG_DNG_VERSION;
}

static enum imgpre_status refuse_directory(const struct walk *walk)
{
    return fail(walk->reader->error, IMGPRE_ERR_DATA,
                "the TIFF is damaged: its tags cannot be read");
}

static enum imgpre_status read_directory(struct walk *walk, uint64_t offset,
                                         struct directory *directory)
{
    struct ifd *ifd = &walk->ifd;
    struct span bytes;

    /* Or else each number would be a read of its own. */
    TRY(source_peek(ifd->source, offset, 1, &bytes, walk->reader->error));
    if (!ifd_enter(ifd, offset) || ifd->entries_left == 0 || ifd->entries_left > walk->room)
        return refuse_directory(walk);
    walk->room -= ifd->entries_left;
    *directory = (struct directory){ .offset = offset };
    for (struct ifd_entry entry; ifd_next(ifd, &entry);)
        note_entry(directory, ifd, &entry);
    if (ifd->entries_left > 0)
        return refuse_directory(walk);
    directory->next = ifd_load(ifd, ifd->position, ifd_word_size(ifd->style));
    return IMGPRE_OK;
}

/* Slide scanners do not mark the levels of their tiled pyramids: the proportions tell. */
static bool is_level_of(const struct directory *level, const struct directory *page)
{
    return page->is_tiled && level->width <= page->width / 2 + 1 &&
           fabs(level->width * page->height - level->height * page->width) <=
               page->width + page->height;
}

/* A camera's raw file starts with a preview, which must be opened to be refused for what it is. */
static bool is_page(const struct directory *directory, const struct directory *last_page)
{
    if (!last_page->offset && (directory->has_children || directory->is_dng))
        return true;
    return !directory->is_preview && !is_level_of(directory, last_page);
}

static enum imgpre_status follow_chain(struct walk *walk, struct frame_list *list, size_t most)
{
    struct imgpre_error *error = walk->reader->error;
    struct directory directory = { .next = ifd_first_offset(&walk->ifd) };
    struct directory last_page = { 0 };

    while (directory.next && list->count < most) {
        size_t known = walk->seen.count;
        size_t number;
        char name[sizeof "0123456789abcdef"];

        snprintf(name, sizeof name, "%" PRIx64, directory.next);
        TRY(name_set_add(&walk->seen, name, strlen(name), &number, error));
        if (number < known)
            break;
        TRY(read_directory(walk, directory.next, &directory));
        if (is_page(&directory, &last_page)) {
            last_page = directory;
            TRY(frame_list_add(list, (struct frame){ .offset = directory.offset }, error));
        }
        list->has_previews |= directory.has_children || last_page.offset != directory.offset;
    }
    return IMGPRE_OK;
}

static enum imgpre_status list_some(struct reader *reader, struct frame_list *list, size_t most)
{
    struct walk walk = { .reader = reader, .room = reader->source->size };

    if (!ifd_open(&walk.ifd, reader->source))
        return refuse_directory(&walk);

    enum imgpre_status status = follow_chain(&walk, list, most);

    name_set_free(&walk.seen);
    return status;
}

enum imgpre_status tiff_list_pages(struct reader *reader, struct frame_list *list)
{
    return list_some(reader, list, SIZE_MAX);
}

enum imgpre_status tiff_find_page(struct reader *reader)
{
    const struct frame_choice *choice = &reader->frame;
    struct image_info *info = &reader->info;

    if (choice->list) {
        reader->page_offset = frame_list_at(choice->list, choice->index)->offset;
        return IMGPRE_OK;
    }

    struct frame_list first = { .limit = SIZE_MAX };
    enum imgpre_status status = list_some(reader, &first, 2);

    reader->page_offset = first.count ? frame_list_at(&first, 0)->offset : 0;
    info->dropped.pages = first.count > 1 || (first.count == 1 && status == IMGPRE_ERR_DATA);
    info->has_more_frames = info->dropped.pages || (first.has_previews && first.count > 0);
    buffer_free(&first.frames);
    /* libtiff has more to say of damage. */
    return status == IMGPRE_ERR_DATA ? IMGPRE_OK : status;
}

bool tiff_page_directory(const struct reader *reader, struct ifd *ifd)
{
    return ifd_open(ifd, reader->source) &&
           (!reader->page_offset || ifd_enter(ifd, reader->page_offset));
}
