#include "codecs/open.h"

#include "codecs/foreign.h"
#include "codecs/mask.h"

static enum imgpre_status take_format(struct reader *reader, const struct image_format *format)
{
    reader->state = arena_zalloc(reader->arena, 1, format->reading->state_size);
    if (!reader->state)
        return fail_memory(reader->error);
    reader->format = format;
    return IMGPRE_OK;
}

static enum imgpre_status find_format(struct reader *reader)
{
    struct span head;

    TRY(source_peek(reader->source, 0, FORMAT_HEAD_SIZE, &head, reader->error));

    const struct image_format *format = image_format_of(head);

    if (!format) {
        reader->is_junk = foreign_file_is_junk(head);
        return refuse_foreign_file(head, reader->error);
    }
    TRY(image_format_check(format, reader->error));
    return take_format(reader, format);
}

enum imgpre_status reader_list_frames(struct reader *reader, struct frame_list *list)
{
    TRY(find_format(reader));
    if (!reader->format->reading->list_frames)
        return IMGPRE_OK;

    enum imgpre_status status = reader->format->reading->list_frames(reader, list);

    list->format = reader->format;
    list->is_broken = status == IMGPRE_ERR_DATA && list->count > 0;
    return list->is_broken ? IMGPRE_OK : status;
}

static enum imgpre_status open_frame(struct reader *reader)
{
    const struct frame_choice *frame = &reader->frame;

    if (frame->index >= frame->list->count)
        return fail(reader->error, IMGPRE_ERR_DATA,
                    "the file is damaged or cut short here, which hides any later pages or frames");
    playback_aim(frame->playback, frame->list);
    TRY(take_format(reader, frame->list->format));
    TRY(reader->format->reading->open(reader));
    reader->info.has_more_frames = frame->list->has_previews;
    reader->info.dropped.pages = reader->info.dropped.frames = false;
    return IMGPRE_OK;
}

enum imgpre_status reader_open(struct reader *reader)
{
    if (!reader->frame.list)
        TRY(find_format(reader));
    reader->info.metadata.orientation = 1;
    TRY(reader->frame.list ? open_frame(reader) : reader->format->reading->open(reader));
    TRY(check_shape_size(reader->info.shape, reader->options.max_pixels, reader->error));
    return reader->options.mask ? mask_open(reader) : IMGPRE_OK;
}
