/* What all operators share: schemas, the dispatch table, and the two phases of a call. */
#ifndef TENSOR_OPERATOR_H
#define TENSOR_OPERATOR_H

#include "kernels/tensor.h"
#include "tensor/descriptor.h"

enum {
    MAX_OPERANDS = 3, /* inputs, and outputs */
    MAX_ATTRIBUTES_SIZE = 128,
    WORKSPACE_ALIGNMENT = 64,
};

/* The arguments of a public function. The first input's dtype is that of every tensor. */
struct request {
    const struct schema *schema;
    const struct imgpre_tensor *inputs[MAX_OPERANDS];
    const void *attributes;
};

struct schema {
    const char *name;
    /* For messages; unused places are NULL. Inputs after the first are optional. */
    const char *inputs[MAX_OPERANDS], *outputs[MAX_OPERANDS];
    size_t attributes_size;
    bool works_in_place; /* the first output may be the same view as the first input */
    /* The shape function. Its inputs are sound descriptors; it checks all else about them. */
    enum imgpre_status (*infer)(const struct request *request, struct imgpre_tensor *outputs,
                                struct imgpre_error *error);
};

/* A checked request: what an executor holds. */
struct call {
    const struct operator_kernel *kernel;
    /* In their original order, whatever the format. An absent input has no data. */
    struct imgpre_tensor inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];
    unsigned char attributes[MAX_ATTRIBUTES_SIZE];
    struct tensor_kernels rows;
    int threads;
};

/* An operator on one back end. Neither function is called if every output is empty. */
struct operator_kernel {
    size_t (*workspace_size)(const struct call *call); /* saturates at SIZE_MAX */
    void (*run)(const struct call *call, void *aligned_workspace);
};

enum backend { BACKEND_CPU };

struct dispatch_key {
    enum backend backend;
    enum imgpre_dtype dtype;
};

/* NULL if none is registered. */
const struct operator_kernel *dispatch_find(const struct schema *schema, struct dispatch_key key);

enum imgpre_status operator_infer(const struct request *request,
                                  struct imgpre_tensor *const outputs[MAX_OPERANDS],
                                  struct imgpre_error *error);

enum imgpre_status operator_prepare(const struct request *request,
                                    const struct imgpre_tensor *const outputs[MAX_OPERANDS],
                                    int threads, struct imgpre_executor *executor,
                                    struct imgpre_error *error);

#endif
