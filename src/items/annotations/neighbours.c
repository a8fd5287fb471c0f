#include "items/annotations/neighbours.h"

#include <string.h>

#include "base/path.h"
#include "base/size.h"
#include "io/file_id.h"
#include "io/text/text_file.h"
#include "items/annotations/yolo.h"
#include "items/companions/rules.h"
#include "items/names.h"

enum { LEVELS_UP = 3, LARGEST_LOOK = 1 << 20 };

/* Each list ends with NULL. */
static const struct habit {
    const char *beside[4];  /* endings, in the image's own folder */
    const char *folders[5]; /* in place of one of the image's */
    const char *within[3];  /* endings, in those */
} habits[] = {
    [NEIGHBOUR_ANNOTATIONS] = { { "txt", "xml", ANNOTATIONS_ENDING },
                                { "labels", "annotations", "Annotations" },
                                { "txt", "xml" } },
    [NEIGHBOUR_MASK] = { { MASK_ENDING },
                         { "masks", "SegmentationClass", "annotations", "labels" },
                         { "png" } },
};

static bool is_yolo_or_voc(const char *text, struct arena *arena)
{
    const struct yolo_reading reading = { "", text, { 1, 1 }, &(struct categories){ 0 } };
    struct annotations annotations;

    if (strstr(text, "<annotation"))
        return true;
    return yolo_read(&reading, arena, &annotations, NULL) == IMGPRE_OK && annotations.objects;
}

bool looks_like_annotations(const void *text, size_t size)
{
    struct arena arena = { 0 };
    char *copy = size > 0 && size <= LARGEST_LOOK ? arena_text(&arena, text, size) : NULL;

    for (char *end = copy; end && (end = strchr(end, '\r'));)
        *end = '\n';

    bool looks_so = copy && is_yolo_or_voc(copy, &arena);

    arena_free(&arena);
    return looks_so;
}

static bool is_telling(const char *path)
{
    if (!is_regular_file(path))
        return false;
    if (!path_ends_with(path, ".txt") && !path_ends_with(path, ".xml"))
        return true;

    struct buffer text = { 0 };
    bool is_read = text_file_read(path, LARGEST_LOOK, &text, NULL) == IMGPRE_OK;
    bool tells = is_read && looks_like_annotations(text.data, text.size);

    buffer_free(&text);
    return tells;
}

/* `path` holds a stem. */
static bool try_endings(struct buffer *path, const char *const *endings, const char *image)
{
    for (size_t stem = path->size; *endings; endings++) {
        buffer_truncate(path, stem);
        buffer_printf(path, ".%s", *endings);
        if (!path->failed && strcmp(buffer_text(path), image) != 0 && is_telling(buffer_text(path)))
            return true;
    }
    return false;
}

/* `start` and `end` enclose the name of one of the image's folders. */
static bool try_coco(struct buffer *path, const char *image, const char *start, const char *end)
{
    static const char *const patterns[] = { "%.*s%.*s/_annotations.coco.json",
                                            "%.*s%.*s/annotations.json",
                                            "%.*sannotations/instances_%.*s.json" };

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        buffer_clear(path);
        buffer_printf(path, patterns[i], (int)(start - image), image, (int)(end - start), start);
        if (is_regular_file(buffer_text(path)))
            return true;
    }
    return false;
}

bool neighbour_find(const char *image, enum neighbour_kind kind, bool looks_around,
                    struct buffer *path)
{
    const struct habit *habit = &habits[kind];
    const char *stem_end = image + stem_length(image);
    const char *start = path_base(image);

    buffer_clear(path);
    buffer_add(path, image, (size_t)(stem_end - image));
    if (try_endings(path, habit->beside, image))
        return true;

    for (int level = 0; looks_around && level < LEVELS_UP && start > image; level++) {
        const char *end = --start;

        while (start > image && start[-1] != '/')
            start--;
        if (kind == NEIGHBOUR_ANNOTATIONS && try_coco(path, image, start, end))
            return true;
        for (const char *const *folder = habit->folders; *folder; folder++) {
            buffer_clear(path);
            buffer_printf(path, "%.*s%s%.*s", (int)(start - image), image, *folder,
                          (int)(stem_end - end), end);
            if (try_endings(path, habit->within, image))
                return true;
        }
    }
    return false;
}
