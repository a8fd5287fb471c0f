#include "chain/srgb.h"

#include <stdio.h>

#include "engine/stages/point.h"

static void convert_row(const struct point_row *row)
{
    profile_convert(row->state, row->dst, row->src, row->pixels);
}

void plan_srgb(struct plan *plan, struct reader *reader, struct profile_cache *profiles)
{
    struct profile *profile;

    plan->status = profile_find(profiles, &reader->info, &profile, plan->error);
    if (!profile)
        return;
    plan->traits.color_changed = true;
    if (profile->kind == PROFILE_BROKEN)
        snprintf(reader->warning, sizeof reader->warning,
                 "its colour profile is damaged, so --srgb goes without it");
    if (profile->kind != PROFILE_OTHER)
        return;
    plan->status = profile_prepare(profile, &reader->info, plan->error);
    /* Inks never reach a plan. */
    if (reader->info.is_cmyk)
        reader->ink_profile = profile;
    else
        plan_points(plan, &(struct point_stage){ .map = convert_row, .state = profile });
}
