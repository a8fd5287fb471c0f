/*
 * A walk over all of a PNG's chunks before any pixel is decoded. The orientation may stand after
 * the pixels, where libpng would find it too late.
 */
#ifndef CODECS_PNG_SURVEY_H
#define CODECS_PNG_SURVEY_H

#include "codecs/image_format.h"

struct png_survey {
    uint64_t pixels_offset; /* of the first IDAT chunk */
    bool has_end;
    struct buffer icc, text; /* inflated chunks */
};

/*
 * Fills a zeroed survey, and the reader's metadata but for the palette; needs the reader's shape.
 * Chunks that are damaged or huge are passed over. Free the survey whatever the result.
 */
enum imgpre_status png_survey_take(struct png_survey *survey, struct reader *reader);
void png_survey_free(struct png_survey *survey);

#endif
