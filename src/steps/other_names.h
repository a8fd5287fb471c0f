/* Steps by the names that other tools give them. */
#ifndef STEPS_OTHER_NAMES_H
#define STEPS_OTHER_NAMES_H

/* What to type instead, in quotes, for a message; NULL if the name is not known. */
const char *step_known_as(const char *name);

#endif
