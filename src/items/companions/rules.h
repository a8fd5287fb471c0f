/*
 * Which files are an image's companions. The companion STEM.ENDING belongs to the image STEM.jpg,
 * and its ending may hold dots.
 */
#ifndef ITEMS_COMPANIONS_RULES_H
#define ITEMS_COMPANIONS_RULES_H

#include <stdbool.h>

#include "base/status.h"

#define MASK_ENDING "mask.png"
#define ANNOTATIONS_ENDING "annotations.json"
/* Of a shard's note, when the sample has a KEY.json of its own. */
#define SPARE_NOTE_ENDING "imgpre.json"

enum {
    MOST_ENDINGS = 16,
    LONGEST_ENDING = 63,
    MOST_COMPANIONS = 64, /* of one item */
    LARGEST_COMPANION = 1 << 30,
};

#define COMPANION_TOO_LARGE "it is past the limit of 1 GB for a companion"

enum mask_dtype { MASK_U8, MASK_U16, MASK_I64 };

/* What a run does with masks; each does all that the one before does. */
enum mask_use {
    MASKS_ARE_ITEMS, /* as under --mask, so that none has a mask of its own */
    MASKS_IGNORED,
    MASKS_OPENED,
    MASKS_WRITTEN,
};

/* What the command line says. The texts are borrowed. */
struct companion_options {
    const char *with;
    const char *masks, *masks_out, *mask_map;
    enum mask_dtype mask_dtype;
    const char *mask_option; /* the name of one that was typed and needs masks, or NULL */
    enum mask_use mask_use;
    bool carries_files; /* the run has a place for any companion */
    /* If set, picks the items of an archive in place of its images. No option sets it. */
    bool (*takes_item)(const char *file_name);
};

struct companion_rules {
    int count;
    char endings[MOST_ENDINGS][LONGEST_ENDING + 1]; /* of --with: every item must have these */
    bool takes_samples;                             /* all else that a tar has of an item */
    bool takes_packed_masks;                        /* STEM.mask.png, in a tar */
    bool has_mask_folder;
    bool (*takes_item)(const char *file_name);
};

enum imgpre_status companion_rules_make(struct companion_rules *rules,
                                        const struct companion_options *options,
                                        struct imgpre_error *error);

/* True if a file of this name is a companion, and so no item even if it is an image. */
bool companion_rules_claim(const struct companion_rules *rules, const char *file_name, bool in_tar);

/* True if a file of this name, which is no item, is wanted if it turns out to belong to one. */
bool companion_rules_want(const struct companion_rules *rules, const char *file_name, bool in_tar);

/* The same, once its ending is known. */
bool companion_rules_take(const struct companion_rules *rules, const char *ending, bool in_tar);

/* True if --with names this ending, in any letter case. */
bool companion_rules_require(const struct companion_rules *rules, const char *ending);

/* True if `file_name` is some stem, a dot, and this ending in any letter case. */
bool has_ending(const char *file_name, const char *ending);

#endif
