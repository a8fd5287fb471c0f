/* Setting up the options that random steps share. */
#ifndef STEPS_RANDOM_OPTIONS_H
#define STEPS_RANDOM_OPTIONS_H

#include "steps/step.h"

/* That MIN,MAX does not fall. */
enum imgpre_status check_interval(struct numbers interval, const char *option,
                                  struct imgpre_error *error);

/* " --name value", to hand on to a drawn step; or "" if the option was not typed. */
enum imgpre_status option_as_typed(const struct step_setup *setup, const char *name,
                                   const char **text);

#endif
