/* What the command line asks of a batch. The texts are borrowed. */
#ifndef ITEMS_OPTIONS_H
#define ITEMS_OPTIONS_H

#include "items/annotations/options.h"
#include "items/companions/rules.h"
#include "items/labels/label.h"
#include "items/part.h"

struct batch_options {
    /* Which items. */
    const char *const *inputs;
    size_t input_count;
    const char *files_from;
    bool nul_separated;
    const char *root;
    const char *frames;
    uint64_t max_frames;
    const char *labels, *classes, *label_column;
    enum label_type label_type;
    bool keeps_packed_labels; /* even without --labels */
    uint64_t sample;          /* 0 for all */
    bool shuffle;
    uint64_t seed, epoch;
    const char *part_text; /* as typed */
    struct part part;
    struct companion_options companions;
    struct annotation_options annotations;

    /* Where the results go. */
    const char *output; /* NULL or "-" for standard output */
    const char *manifest;
    bool in_place, resume, sync, dry_run;
    bool keep_metadata;
    bool joins_pages;      /* the frames of a file go into one file again */
    bool has_room_for_one; /* so a stream of images gives only its first */

    int jobs;
    bool strict;
};

#endif
