#include "codecs/frames.h"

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

void playback_free(struct playback *playback)
{
    if (playback->decoder)
        playback->free_decoder(playback->decoder);
    buffer_free(&playback->canvas);
    buffer_free(&playback->beneath);
    buffer_free(&playback->patch);
    *playback = (struct playback){ 0 };
}
