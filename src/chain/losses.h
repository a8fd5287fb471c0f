/* What an input holds that its result will not. */
#ifndef CHAIN_LOSSES_H
#define CHAIN_LOSSES_H

#include "chain/encode.h"

/*
 * What writing the open image would lose although no step asks for that, as in "its other frames";
 * or NULL. The worker must keep metadata, and the encoding must be of the image's own format.
 */
const char *find_loss(struct worker *worker, const struct encoding *encoding);

#endif
