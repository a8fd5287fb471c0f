#include "tensor/operator.h"

#include <assert.h>
#include <string.h>

#include "base/dtype.h"
#include "base/size.h"

/* Far above any machine, and low enough for the system to start them all. */
enum { MOST_THREADS = 1024 };

static_assert(sizeof(struct call) <= sizeof((struct imgpre_executor *)0)->opaque,
              "a call must fit in an executor, whose size is public");

static int count_names(const char *const names[MAX_OPERANDS])
{
    int count = 0;

    while (count < MAX_OPERANDS && names[count])
        count++;
    return count;
}

static const struct operator_kernel *find_kernel(const struct request *request)
{
    return dispatch_find(request->schema,
                         (struct dispatch_key){ BACKEND_CPU, request->inputs[0]->dtype });
}

static enum imgpre_status check_operand(const struct request *request,
                                        const struct imgpre_tensor *tensor, const char *name,
                                        struct imgpre_error *error)
{
    enum imgpre_dtype dtype = request->inputs[0]->dtype;

    TRY(tensor_check_type(tensor, name, error));
    if (tensor->dtype != dtype)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has dtype %s, but %s has %s", name,
                    dtype_name(tensor->dtype), request->schema->inputs[0], dtype_name(dtype));
    return IMGPRE_OK;
}

/* Checks all that does not concern memory, and describes the outputs. */
static enum imgpre_status infer(const struct request *request, struct imgpre_tensor *outputs,
                                struct imgpre_error *error)
{
    const struct schema *schema = request->schema;
    const struct imgpre_tensor *first = request->inputs[0];

    if (!first)
        return fail_null(error, schema->inputs[0]);
    TRY(tensor_check_type(first, schema->inputs[0], error));
    if (!find_kernel(request))
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has dtype %s, but %s takes f32, f16 or bf16",
                    schema->inputs[0], dtype_name(first->dtype), schema->name);
    for (int i = 1; i < count_names(schema->inputs); i++) {
        if (request->inputs[i])
            TRY(check_operand(request, request->inputs[i], schema->inputs[i], error));
    }
    TRY(schema->infer(request, outputs, error));
    for (int i = 0; i < count_names(schema->outputs); i++) {
        TRY(tensor_check_type(&outputs[i], schema->outputs[i], error));
        tensor_pack_strides(&outputs[i]);
        outputs[i].data = NULL;
        outputs[i].offset = 0;
    }
    return IMGPRE_OK;
}

enum imgpre_status operator_infer(const struct request *request,
                                  struct imgpre_tensor *const outputs[MAX_OPERANDS],
                                  struct imgpre_error *error)
{
    struct imgpre_tensor inferred[MAX_OPERANDS];
    int count = count_names(request->schema->outputs);

    for (int i = 0; i < count; i++) {
        if (!outputs[i])
            return fail_null(error, request->schema->outputs[i]);
    }
    TRY(infer(request, inferred, error));
    for (int i = 0; i < count; i++)
        *outputs[i] = inferred[i];
    return IMGPRE_OK;
}

static enum imgpre_status check_output(const struct request *request,
                                       const struct imgpre_tensor *output,
                                       const struct imgpre_tensor *inferred, const char *name,
                                       struct imgpre_error *error)
{
    if (!output)
        return fail_null(error, name);
    TRY(check_operand(request, output, name, error));
    if (output->rank == inferred->rank && output->format != inferred->format)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has format %s, but must have %s", name,
                    tensor_format_name(output->format), tensor_format_name(inferred->format));
    if (!tensor_same_shape(output, inferred))
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s has shape %s, but must have %s", name,
                    tensor_shape_text(output).text, tensor_shape_text(inferred).text);
    return tensor_check_memory(output, name, true, error);
}

/* Views may interleave without touching, so only the plainest overlap can be told cheaply. */
static enum imgpre_status check_overlap(const struct schema *schema, const struct call *call,
                                        struct imgpre_error *error)
{
    const struct imgpre_tensor *input = &call->inputs[0];
    const struct imgpre_tensor *output = &call->outputs[0];

    if (tensor_count_from(output, 0) == 0 || tensor_start(input) != tensor_start(output) ||
        (schema->works_in_place && tensor_same_view(input, output)))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT, "%s overlaps %s; give it memory of its own",
                schema->outputs[0], schema->inputs[0]);
}

/* Checks the tensors and copies them into the call. Leaves it without a kernel if all are empty. */
static enum imgpre_status bind_tensors(struct call *call, const struct request *request,
                                       const struct imgpre_tensor *const outputs[MAX_OPERANDS],
                                       struct imgpre_error *error)
{
    const struct schema *schema = request->schema;
    struct imgpre_tensor inferred[MAX_OPERANDS];

    TRY(infer(request, inferred, error));

    const struct operator_kernel *kernel = find_kernel(request);

    for (int i = 0; i < count_names(schema->inputs); i++) {
        if (request->inputs[i]) {
            TRY(tensor_check_memory(request->inputs[i], schema->inputs[i], false, error));
            call->inputs[i] = tensor_original(request->inputs[i]);
        }
    }
    for (int i = 0; i < count_names(schema->outputs); i++) {
        TRY(check_output(request, outputs[i], &inferred[i], schema->outputs[i], error));
        call->outputs[i] = tensor_original(outputs[i]);
        if (tensor_count_from(outputs[i], 0) > 0)
            call->kernel = kernel;
    }
    memcpy(call->attributes, request->attributes, schema->attributes_size);
    return check_overlap(schema, call, error);
}

enum imgpre_status operator_prepare(const struct request *request,
                                    const struct imgpre_tensor *const outputs[MAX_OPERANDS],
                                    int threads, struct imgpre_executor *executor,
                                    struct imgpre_error *error)
{
    struct call call = { .threads = min_int(threads, MOST_THREADS) };
    enum cpu cpu;

    if (!executor)
        return fail_null(error, "executor");
    if (threads < 1)
        return fail(error, IMGPRE_ERR_ARGUMENT, "threads is %d, but must be at least 1", threads);
    TRY(bind_tensors(&call, request, outputs, error));
    TRY(cpu_choose(&cpu, error));
    tensor_kernels_init(&call.rows, cpu);

    size_t size = call.kernel ? call.kernel->workspace_size(&call) : 0;

    if (size > PTRDIFF_MAX - WORKSPACE_ALIGNMENT)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s needs a workspace that no memory can hold",
                    request->schema->outputs[0]);
    *executor = (struct imgpre_executor){ size ? size + WORKSPACE_ALIGNMENT : 0 };
    memcpy(executor->opaque, &call, sizeof call);
    return IMGPRE_OK;
}

void imgpre_execute(const struct imgpre_executor *executor, void *workspace)
{
    struct call call;

    memcpy(&call, executor->opaque, sizeof call);
    if (!call.kernel)
        return;
    if (executor->workspace_size > 0)
        workspace = (char *)workspace + -(uintptr_t)workspace % WORKSPACE_ALIGNMENT;
    call.kernel->run(&call, workspace);
}
