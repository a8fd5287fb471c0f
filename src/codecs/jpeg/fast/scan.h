/*
 * Goes through a scan in runs of bounded size. Each thread decodes one stretch of a run, and the
 * pieces that meet are then strung together, which gives their MCUs numbers and their blocks DCs.
 */
#ifndef CODECS_JPEG_FAST_SCAN_H
#define CODECS_JPEG_FAST_SCAN_H

#include "codecs/jpeg/fast/stretch.h"
#include "codecs/jpeg/format.h"

enum { MOST_COMPONENTS = 3 };

/* MCUs `first` up to `end`, of the whole scan. */
struct mcus {
    int first, end;
    const struct jpeg_token *tokens;
    const uint16_t *starts; /* the first token of each MCU, and then the end of the last */
    const int16_t *dcs;     /* of each block */
};

struct scan {
    const struct jpeg_decompress_struct *codec;
    struct source *source;
    const struct jpeg_kernels *kernels;
    struct jpeg_codes *codes;
    struct stretch *stretches;
    size_t stretch_size;
    int mcu_count;

    /* The last run. */
    struct mcus *parts;
    int part_count;

    /* What follows it. */
    struct scan_position position;
    int next_mcu;
    int restarts; /* so far */
    int16_t dcs[MOST_COMPONENTS];
    bool has_ended; /* with its last MCU, and then the end marker */
};

/* The codec has been started, and its scan is at `offset`. False if memory is short. */
bool scan_init(struct scan *scan, struct reader *reader, const struct jpeg_decompress_struct *codec,
               uint64_t offset);

/* Decodes the next run, and aims to stop at `end_mcu`. False if anything is amiss. */
bool scan_advance(struct scan *scan, int end_mcu, int threads);

#endif
