/* Reading a tensor's manifest back, a line at a time. Messages name the file and the line. */
#ifndef JOBS_TENSORS_MANIFEST_READER_H
#define JOBS_TENSORS_MANIFEST_READER_H

#include "jobs/tensors/tensor_input.h"

struct cJSON;

/* Valid during the visit. */
struct manifest_entry {
    const char *line; /* as written, with its line end */
    const struct cJSON *fields;
    const char *name;
    const char *suffix; /* empty unless it is one of many results */
    int64_t row;        /* -1 for an item that failed */
};

typedef enum imgpre_status manifest_visitor(void *context, const struct manifest_entry *entry,
                                            struct imgpre_error *error);

/* Fails unless the manifest has the items and rows that the stack's sidecar counts, in order. */
enum imgpre_status manifest_read(const struct tensor_input *stack, manifest_visitor *visit,
                                 void *context, struct imgpre_error *error);

#endif
