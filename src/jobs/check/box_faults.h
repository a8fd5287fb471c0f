/* Boxes that no model can learn from. */
#ifndef JOBS_CHECK_BOX_FAULTS_H
#define JOBS_CHECK_BOX_FAULTS_H

#include "items/annotations/objects.h"

enum box_fault { BOX_OUTSIDE, BOX_EMPTY };

/* True if some box has the fault; then `detail` tells the first, and how many more there are. */
bool box_fault_find(const struct annotations *annotations, enum box_fault fault,
                    struct imgpre_error *detail);

#endif
