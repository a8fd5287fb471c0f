/* What an item is labelled with. */
#ifndef ITEMS_LABELS_LABEL_H
#define ITEMS_LABELS_LABEL_H

#include <stdint.h>

/* Not -1, which data sets use for "ignore" and for the negative class. */
#define NO_LABEL INT64_MIN

#endif
