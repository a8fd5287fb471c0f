/* Values such as "-10..10" or "0..5,2", in which a range stands in place of a number. */
#ifndef ENGINE_OPTIONS_RANGE_H
#define ENGINE_OPTIONS_RANGE_H

#include "engine/options/param.h"

/* The numbers of one option. One that is no range has two equal ends. */
struct ranges {
    int count;
    const double *low, *high;
    bool are_percent;
};

bool is_range(const struct param *param, const char *text);

/*
 * Checks both ends as the option's values, and stores the low one into `args`. An option that is
 * an interval gets both, and no ranges are left.
 */
enum imgpre_status ranges_parse(const struct param *param, const char *text, void *args,
                                struct ranges *ranges, struct arena *arena,
                                struct imgpre_error *error);

/* Adds the value with a number picked from each range; or, without a picker, with its ranges. */
void ranges_format(struct buffer *out, const struct param *param, const struct ranges *ranges,
                   struct range_picker *picker);

#endif
