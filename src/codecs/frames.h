/*
 * The pages of a document and the frames of an animation, which are both "frames" here. A file's
 * frames are listed once, so that each can then be opened without a search.
 */
#ifndef CODECS_FRAMES_H
#define CODECS_FRAMES_H

#include "base/image.h"
#include "io/source.h"

struct image_format;

/* What becomes of a frame's rectangle before the next frame is drawn. */
enum disposal { DISPOSE_KEEP, DISPOSE_CLEAR, DISPOSE_RESTORE };

struct frame {
    uint64_t offset, size; /* of its data, as its format needs them */

    /* Of one that is drawn on a canvas. */
    struct rect rect; /* may reach past the canvas */
    enum disposal disposal;
    bool blends; /* what lies beneath may show through its transparent pixels */
};

/*
 * For an animation that is read out of order: its canvas before every so many frames, kept by
 * whichever thread comes there first.
 */
struct stills {
    size_t room;          /* in bytes for each frame, which sets how far apart they are */
    _Atomic(void *) at[]; /* for each frame: NULL, or from malloc */
};

struct frame_list {
    const struct image_format *format;
    struct buffer frames; /* of struct frame */
    size_t count;
    size_t limit;
    bool is_broken; /* damage hides what follows the last; the first of that fails in its place */
    bool has_alpha; /* for the format to note, if it takes all the frames to tell */
    bool has_previews;     /* images that are no frames, such as thumbnails */
    struct stills *stills; /* or NULL */
    uint64_t id;           /* differs among the lists that meet one playback */
};

/* Fails past the limit. */
enum imgpre_status frame_list_add(struct frame_list *list, struct frame frame,
                                  struct imgpre_error *error);

void frame_list_free(struct frame_list *list);

/* A copy in the arena, which is neither added to nor freed. NULL if memory runs out. */
struct frame_list *frame_list_keep(const struct frame_list *list, struct arena *arena);

/* Whether its frames are drawn on a canvas. */
bool frame_list_is_composed(const struct frame_list *list);

/* False if memory runs out. They must be dropped before the arena goes. */
bool frame_list_add_stills(struct frame_list *list, size_t room, struct arena *arena);
void frame_list_drop_stills(const struct frame_list *list);

static inline const struct frame *frame_list_at(const struct frame_list *list, size_t index)
{
    return (const struct frame *)list->frames.data + index;
}

/*
 * How far a thread has come in an animation. It outlives the reader, so that the next frame does
 * not start from the first again. Starts zeroed, and is emptied before another file's frame opens.
 */
struct playback {
    uint64_t list_id;
    struct source source; /* for whoever opens the file */
    bool has_source;

    /* For a format whose library composes. The source is another object at each open. */
    void *decoder;
    void (*free_decoder)(void *decoder);

    /* For animation.c. */
    struct buffer canvas, beneath, patch;
    size_t drawn;   /* the canvas shows the frame before this one; 0 if it shows none */
    bool is_spoilt; /* that frame, or one beneath it, is damaged */
};

/* Empties it, unless it is of this list. */
void playback_aim(struct playback *playback, const struct frame_list *list);
void playback_free(struct playback *playback);

/* Which frame to read. All zero for the first, of a file that was not listed. */
struct frame_choice {
    const struct frame_list *list;
    size_t index;
    struct playback *playback;
};

#endif
