/* The options that commands share, in groups. Any of them may stand in any step. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "codecs/image_format.h"
#include "engine/options/param.h"
#include "items/options.h"

enum option_group {
    GROUP_INPUT,
    GROUP_LABELS,
    GROUP_COMPANIONS,
    GROUP_MASKS,
    GROUP_ANNOTATIONS,
    GROUP_OBJECTS, /* what becomes of annotations */
    GROUP_PIXELS,  /* the chain's own */
    GROUP_OUTPUT,
    GROUP_ENCODING,
    GROUP_BATCH,
    GROUP_PREVIEW,
    GROUP_IMAGES,
    GROUP_TENSORS,
    GROUP_GENERAL,
    GROUP_COUNT,
};

#define TAKES(group) (1U << (group))

struct options {
    struct batch_options batch;
    struct write_options encoding;
    const char *format;
    const char *preview;
    const char *key;
    bool tar;
    bool quiet, verbose, help, version;
};

struct option_table {
    const char *title;
    const struct param *params;
};

extern const struct option_table option_tables[GROUP_COUNT];

#endif
