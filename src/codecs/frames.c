#include "codecs/frames.h"

#include <stdlib.h>

enum imgpre_status frame_list_add(struct frame_list *list, struct frame frame,
                                  struct imgpre_error *error)
{
    if (list->count == list->limit)
        return fail(error, IMGPRE_ERR_LIMIT,
                    "it has more than %zu pages or frames; --max-frames raises the limit",
                    list->limit);
    buffer_add(&list->frames, &frame, sizeof frame);
    TRY(buffer_status(&list->frames, error));
    list->count++;
    return IMGPRE_OK;
}

void frame_list_free(struct frame_list *list)
{
    buffer_free(&list->frames);
    *list = (struct frame_list){ 0 };
}

struct frame_list *frame_list_keep(const struct frame_list *list, struct arena *arena)
{
    struct frame_list copy = *list;

    copy.frames.data = arena_copy(arena, list->frames.data, list->frames.size);
    return copy.frames.data ? arena_copy(arena, &copy, sizeof copy) : NULL;
}

bool frame_list_is_composed(const struct frame_list *list)
{
    return list->count > 0 && frame_list_at(list, 0)->rect.width > 0;
}

bool frame_list_add_stills(struct frame_list *list, size_t room, struct arena *arena)
{
    list->stills =
        arena_zalloc(arena, 1, sizeof *list->stills + list->count * sizeof list->stills->at[0]);
    if (list->stills)
        list->stills->room = max_size(room, 1);
    return list->stills != NULL;
}

void frame_list_drop_stills(const struct frame_list *list)
{
    for (size_t i = 0; list->stills && i < list->count; i++)
        free(list->stills->at[i]);
}

void playback_aim(struct playback *playback, const struct frame_list *list)
{
    if (playback->list_id != list->id)
        playback_free(playback);
    playback->list_id = list->id;
}

void playback_free(struct playback *playback)
{
    if (playback->decoder)
        playback->free_decoder(playback->decoder);
    source_free(&playback->source);
    buffer_free(&playback->canvas);
    buffer_free(&playback->beneath);
    buffer_free(&playback->patch);
    *playback = (struct playback){ 0 };
}
