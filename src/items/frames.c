#include "items/frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/parallel.h"
#include "codecs/open.h"
#include "io/file_id.h"
#include "items/names.h"

enum { FEWEST_DIGITS = 4, ROOM_FOR_STILLS = 256 << 20 };

static bool scan_index(const char **text, size_t *index)
{
    uint64_t value;

    if (!number_scan_unsigned(text, &value) || value > INT32_MAX)
        return false;
    *index = (size_t)value;
    return true;
}

static bool parse_range(struct frame_range *range, const char *text)
{
    if (strcmp(text, "all") == 0)
        return true;
    if (!scan_index(&text, &range->first))
        return false;
    if (*text != '-')
        range->last = range->first;
    else if (*++text && !scan_index(&text, &range->last))
        return false;
    return *text == '\0' && range->first <= range->last;
}

enum imgpre_status frame_range_parse(struct frame_range *range, const char *text, uint64_t limit,
                                     struct imgpre_error *error)
{
    *range = (struct frame_range){ .is_set = text != NULL,
                                   .last = INT32_MAX,
                                   .limit = limit < INT32_MAX ? (size_t)limit : INT32_MAX };
    if (!text || parse_range(range, text))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "--frames: '%.60s' is not all, one number, or a range such as 0-9 or 5-", text);
}

static enum imgpre_status read_list(struct frame_list *frames, struct frame_range range,
                                    struct source *source, struct imgpre_error *error)
{
    struct arena arena = { 0 };
    struct reader reader = {
        .source = source, .options.max_pixels = UINT64_MAX, .arena = &arena, .error = error
    };

    *frames = (struct frame_list){ .limit = range.limit };

    enum imgpre_status status = reader_list_frames(&reader, frames);

    reader_close(&reader);
    arena_free(&arena);
    return status;
}

/* What damage hides counts as one frame, which fails. */
static size_t count_all(const struct frame_list *frames)
{
    return frames->count + frames->is_broken;
}

enum imgpre_status frames_list(struct frame_list *frames, struct frame_range range,
                               struct source *source, struct imgpre_error *error)
{
    enum imgpre_status status = read_list(frames, range, source, error);

    if (status != IMGPRE_OK || count_all(frames) < 2 || count_all(frames) <= range.first)
        frame_list_free(frames);
    buffer_trim(&frames->frames);
    return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_OK;
}

size_t frames_end(const struct frame_list *frames, struct frame_range range)
{
    return min_size(count_all(frames), range.last + 1);
}

enum imgpre_status frames_check_whole(struct frame_range range, struct source *source,
                                      bool has_several, struct imgpre_error *error)
{
    struct frame_list frames;

    if (!range.is_set || (!has_several && range.first == 0))
        return IMGPRE_OK;

    enum imgpre_status status = read_list(&frames, range, source, error);
    size_t count = frames.count;
    bool is_broken = frames.is_broken;

    frame_list_free(&frames);
    TRY(status);
    if (range.first == 0)
        return IMGPRE_OK;
    if (count == 0 && has_several)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "only the first frame of this format is read");
    return fail(error, IMGPRE_ERR_DATA, "it has no page or frame %zu: %s is %zu, counted from 0",
                range.first, is_broken ? "the last that damage leaves" : "its last",
                max_size(count, 1) - 1);
}

enum imgpre_status item_pick_frame(struct item *item, const struct frame_list *frames, size_t index,
                                   struct frame_range range, struct arena *arena,
                                   struct imgpre_error *error)
{
    const struct item_frame frame = { .list = frames,
                                      .index = index,
                                      .file_name = item->name,
                                      .is_first = index == range.first,
                                      .is_last = index + 1 == frames_end(frames, range) };
    int digits = max_int(snprintf(NULL, 0, "%zu", count_all(frames) - 1), FEWEST_DIGITS);
    size_t stem = stem_length(item->name);
    struct buffer name = { 0 };

    buffer_printf(&name, "%.*s_f%0*zu%s", (int)stem, item->name, digits, index, item->name + stem);
    item->name = name.failed ? NULL : arena_text(arena, name.data, name.size);
    item->frame = arena_copy(arena, &frame, sizeof frame);
    buffer_free(&name);
    return item->name && item->frame ? IMGPRE_OK : fail_memory(error);
}

/* A list for each file, which is mostly empty. */
struct survey {
    const struct item_list *list;
    struct frame_list *frames;
    _Atomic bool lacks_memory;
};

static bool is_in_turn(const struct item *item)
{
    return item->member && item->member->access == MEMBER_IN_TURN;
}

static void list_open_file(struct survey *survey, size_t index, enum imgpre_status opening,
                           struct source *source)
{
    struct imgpre_error ignored;

    if (opening == IMGPRE_OK)
        opening = frames_list(&survey->frames[index], survey->list->range, source, &ignored);
    if (opening == IMGPRE_ERR_MEMORY)
        survey->lacks_memory = true;
    source_free(source);
}

static void list_file(void *context, size_t index, int thread)
{
    struct survey *survey = context;
    const struct item *item = item_list_at(survey->list, index);
    struct source source = { 0 };
    struct imgpre_error ignored;

    (void)thread;
    /* A FIFO can be read only once. */
    if (!is_in_turn(item) && (!item->path || is_regular_file(item->path)))
        list_open_file(survey, index, item_open(survey->list, item, &source, &ignored), &source);
}

static void list_files_in_turn(struct survey *survey)
{
    struct member_cursor cursor = { 0 };
    struct buffer bytes = { 0 };

    for (size_t i = 0; i < survey->list->count; i++) {
        const struct item *item = item_list_at(survey->list, i);
        struct source source = { 0 };
        struct imgpre_error ignored;

        if (!is_in_turn(item))
            continue;

        enum imgpre_status status = member_cursor_read(&cursor, item->member, &bytes, &ignored);

        source_open_memory(&source, bytes.data, bytes.size);
        list_open_file(survey, i, status, &source);
    }
    member_cursor_close(&cursor);
    buffer_free(&bytes);
}

static enum imgpre_status add_items_of_file(struct buffer *items, struct item_list *list,
                                            size_t file, const struct frame_list *found,
                                            size_t room, struct imgpre_error *error)
{
    if (found->count == 0) {
        buffer_add(items, item_list_at(list, file), sizeof(struct item));
        return buffer_status(items, error);
    }

    struct frame_list *frames = frame_list_keep(found, &list->text);

    if (!frames)
        return fail_memory(error);
    frames->id = file + 1;
    if (list->range.is_shuffled && frame_list_is_composed(frames) &&
        !frame_list_add_stills(frames, room, &list->text))
        return fail_memory(error);
    for (size_t i = list->range.first; i < frames_end(frames, list->range); i++) {
        struct item item = *item_list_at(list, file);

        TRY(item_pick_frame(&item, frames, i, list->range, &list->text, error));
        buffer_add(items, &item, sizeof item);
    }
    list->has_collection |= frames_end(frames, list->range) > list->range.first + 1;
    return buffer_status(items, error);
}

/* All the animations of a run share it evenly. */
static size_t room_for_each_frame(const struct survey *survey)
{
    size_t count = 1;

    for (size_t i = 0; i < survey->list->count; i++)
        count += frame_list_is_composed(&survey->frames[i]) ? survey->frames[i].count : 0;
    return ROOM_FOR_STILLS / count;
}

enum imgpre_status item_list_add_frames(struct item_list *list, int threads,
                                        struct imgpre_error *error)
{
    if (!list->range.is_set || list->count == 0)
        return IMGPRE_OK;

    struct survey survey = { list, calloc(list->count, sizeof *survey.frames) };
    struct buffer items = { 0 };

    if (!survey.frames)
        return fail_memory(error);
    parallel_for(threads, list->count, list_file, &survey);
    list_files_in_turn(&survey);

    enum imgpre_status status = survey.lacks_memory ? fail_memory(error) : IMGPRE_OK;
    size_t room = room_for_each_frame(&survey);

    for (size_t i = 0; i < list->count; i++) {
        if (status == IMGPRE_OK)
            status = add_items_of_file(&items, list, i, &survey.frames[i], room, error);
        frame_list_free(&survey.frames[i]);
    }
    free(survey.frames);
    buffer_free(&list->items);
    list->items = items;
    list->count = items.size / sizeof(struct item);
    return status;
}

enum imgpre_status item_open_frame(const struct item_list *list, const struct item *item,
                                   struct playback *playback, struct source *source,
                                   struct imgpre_error *error)
{
    struct source *kept = &playback->source;

    if (!item->frame || !item->member || item->member->access != MEMBER_ZIPPED)
        return item_open(list, item, source, error);
    playback_aim(playback, item->frame->list);
    if (!playback->has_source)
        TRY(item_open(list, item, kept, error));
    playback->has_source = true;
    if (kept->has_file)
        return item_open(list, item, source, error);
    source_open_memory(source, kept->held.data, kept->held.size);
    return IMGPRE_OK;
}
