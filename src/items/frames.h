/* --frames: the pages and frames of a file, as items of their own. */
#ifndef ITEMS_FRAMES_H
#define ITEMS_FRAMES_H

#include "codecs/frames.h"
#include "items/list.h"

/* `text` is NULL without --frames. */
enum imgpre_status frame_range_parse(struct frame_range *range, const char *text, uint64_t limit,
                                     struct imgpre_error *error);

/*
 * Lists the frames of an open file. The list is left empty if the file is to stay one item: it has
 * only one frame, or none in the range, or fails, which it will then do again in its turn.
 */
enum imgpre_status frames_list(struct frame_list *frames, struct frame_range range,
                               struct source *source, struct imgpre_error *error);

/* One past the last frame that the range takes of a list. */
size_t frames_end(const struct frame_list *frames, struct frame_range range);

/* Turns the item of a file into that of one of its frames. Borrows the file's name. */
enum imgpre_status item_pick_frame(struct item *item, const struct frame_list *frames, size_t index,
                                   struct frame_range range, struct arena *arena,
                                   struct imgpre_error *error);

/* Puts the frames that list->range takes in the place of their files. */
enum imgpre_status item_list_add_frames(struct item_list *list, int threads,
                                        struct imgpre_error *error);

/* For a file that stayed one item, and is open: fails if that is not what the range asks for. */
enum imgpre_status frames_check_whole(struct frame_range range, struct source *source,
                                      bool has_several, struct imgpre_error *error);

/* `playback` is the calling thread's. */
static inline struct frame_choice item_frame_choice(const struct item *item,
                                                    struct playback *playback)
{
    if (!item->frame)
        return (struct frame_choice){ 0 };
    return (struct frame_choice){ item->frame->list, item->frame->index, playback };
}

/* As item_open, but what a zip has inflated for one frame stays in the playback, for the next. */
enum imgpre_status item_open_frame(const struct item_list *list, const struct item *item,
                                   struct playback *playback, struct source *source,
                                   struct imgpre_error *error);

#endif
