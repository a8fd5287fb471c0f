/*
 * Group norm on the CPU. A group is measured and then written while it is still in the cache.
 * The arithmetic only ever sees packed groups: any other view passes through the workspace.
 */
#include <math.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/parallel.h"
#include "base/size.h"
#include "kernels/half.h"
#include "tensor/copy.h"
#include "tensor/group_norm.h"
#include "tensor/moments.h"

enum {
    CACHE_LINE = 64,
    TASKS_PER_THREAD = 4,
    /* With its input, an output of this many bytes outgrows the last cache of most CPUs. */
    UNCACHED_OUTPUT = 16 << 20,
    /* Writing past the cache ends with a wait, which shorter channels do not earn back. */
    LEAST_UNCACHED_CHANNEL = 16 << 10,
};

/* A task takes neighbouring groups of one sample. */
struct job {
    const struct call *call;
    struct imgpre_group_norm args;
    const struct imgpre_tensor *x, *out;
    size_t group_channels, channel_bytes, group_bytes;
    size_t task_groups, sample_tasks, tasks;
    bool gathers, scatters, bypasses_cache;
    size_t scratch_size; /* of each thread */
    char *workspace;
};

static size_t parts_of(size_t whole, size_t part)
{
    return size_round_up(whole, part) / part;
}

/* Where channels are interleaved, a task takes all the groups that share cache lines. */
static size_t groups_in_a_line(const struct job *job, const struct imgpre_tensor *tensor)
{
    size_t step = llabs(tensor->strides[AXIS_C]) * job->group_channels * dtype_size(tensor->dtype);

    return step ? parts_of(CACHE_LINE, step) : 1;
}

static size_t choose_task_groups(const struct job *job)
{
    size_t groups = (size_t)job->args.groups;
    size_t threads = (size_t)job->call->threads;

    if (job->gathers || job->scatters)
        return min_size(groups,
                        max_size(groups_in_a_line(job, job->x), groups_in_a_line(job, job->out)));
    if (threads == 1)
        return groups;
    return parts_of(groups, parts_of(threads * TASKS_PER_THREAD, (size_t)job->args.n));
}

static struct job plan_job(const struct call *call)
{
    struct job job = {
        .call = call,
        .x = &call->inputs[GROUP_NORM_X],
        .out = &call->outputs[GROUP_NORM_OUT],
    };

    memcpy(&job.args, call->attributes, sizeof job.args);
    job.group_channels = (size_t)(job.args.c / job.args.groups);
    job.channel_bytes = (size_t)job.args.hxw * dtype_size(job.x->dtype);
    job.group_bytes = job.group_channels * job.channel_bytes;
    if (job.group_bytes > 0) {
        job.gathers = !tensor_is_packed_from(job.x, AXIS_C);
        job.scatters = !tensor_is_packed_from(job.out, AXIS_C);
        job.bypasses_cache = !job.scatters && !tensor_same_view(job.x, job.out) &&
                             job.channel_bytes >= LEAST_UNCACHED_CHANNEL &&
                             job.args.n * job.args.groups * job.group_bytes >= UNCACHED_OUTPUT;
    }
    job.task_groups = choose_task_groups(&job);
    job.sample_tasks = parts_of((size_t)job.args.groups, job.task_groups);
    job.tasks = (size_t)job.args.n * job.sample_tasks;
    if (job.gathers || job.scatters)
        job.scratch_size = size_round_up(job.task_groups * job.group_bytes, WORKSPACE_ALIGNMENT);
    return job;
}

static double channel_value(const struct imgpre_tensor *tensor, size_t channel, double absent)
{
    if (!tensor->data)
        return absent;
    return float_load(tensor->data, tensor->offset + (int64_t)channel * tensor->strides[0],
                      tensor->dtype);
}

static void store_statistic(const struct imgpre_tensor *tensor, int64_t sample, int64_t group,
                            double value)
{
    int64_t index = tensor->offset + sample * tensor->strides[0] + group * tensor->strides[1];

    float_store(tensor->data, index, (float)value, tensor->dtype);
}

struct statistics {
    double mean, rstd;
};

static struct statistics measure_group(const struct job *job, int64_t sample, int64_t group,
                                       const void *src)
{
    const struct call *call = job->call;
    struct moments moments =
        moments_of(&call->rows, src, job->group_channels * job->args.hxw, job->x->dtype);
    double divisor = moments.count - job->args.unbiased;
    double rstd = divisor > 0 ? 1 / sqrt(moments.spread / divisor + job->args.eps) : NAN;

    store_statistic(&call->outputs[GROUP_NORM_MEAN], sample, group, moments.mean);
    store_statistic(&call->outputs[GROUP_NORM_RSTD], sample, group, rstd);
    return (struct statistics){ moments.mean, rstd };
}

static void write_group(const struct job *job, size_t group, struct statistics statistics,
                        char *dst, const char *src, const char *upcoming)
{
    const struct call *call = job->call;
    float centre = (float)statistics.mean;

    for (size_t i = 0; i < job->group_channels; i++) {
        size_t channel = group * job->group_channels + i;
        size_t at = i * job->channel_bytes;
        double scale = statistics.rstd * channel_value(&call->inputs[GROUP_NORM_GAMMA], channel, 1);
        double beta = channel_value(&call->inputs[GROUP_NORM_BETA], channel, 0);
        struct normalisation how = {
            .centre = centre,
            .scale = (float)scale,
            /* What f32 cannot hold of a large mean goes into the bias. */
            .bias = (float)(beta - (statistics.mean - centre) * scale),
            .upcoming = upcoming + at,
            .bypass_cache = job->bypasses_cache,
        };

        call->rows.normalise(dst + at, src + at, (size_t)job->args.hxw, &how, job->x->dtype);
    }
}

static struct imgpre_tensor groups_of(const struct job *job, const struct imgpre_tensor *tensor,
                                      size_t sample, size_t first, size_t count)
{
    struct imgpre_tensor part = *tensor;

    tensor_slice(&part, AXIS_N, sample, 1);
    tensor_slice(&part, AXIS_C, first * job->group_channels, count * job->group_channels);
    return part;
}

static void run_task(void *context, size_t index, int thread)
{
    const struct job *job = context;
    size_t sample = index / job->sample_tasks;
    size_t first = index % job->sample_tasks * job->task_groups;
    size_t count = min_size(job->task_groups, job->args.groups - first);

    if (job->group_bytes == 0) {
        for (size_t group = first; group < first + count; group++)
            measure_group(job, sample, group, NULL);
        return;
    }

    struct imgpre_tensor x = groups_of(job, job->x, sample, first, count);
    struct imgpre_tensor out = groups_of(job, job->out, sample, first, count);
    char *src = job->gathers ? job->workspace + thread * job->scratch_size : tensor_start(&x);
    char *dst = job->scatters ? job->workspace + thread * job->scratch_size : tensor_start(&out);

    if (job->gathers)
        tensor_gather(src, &x);
    for (size_t i = 0; i < count; i++) {
        size_t at = i * job->group_bytes;
        size_t next = i + 1 < count ? at + job->group_bytes : at;
        struct statistics statistics = measure_group(job, sample, first + i, src + at);

        write_group(job, first + i, statistics, dst + at, src + at, src + next);
    }
    if (job->scatters)
        tensor_scatter(&out, dst);
}

static size_t workspace_size(const struct call *call)
{
    struct job job = plan_job(call);

    return size_mul(job.scratch_size, min_size((size_t)call->threads, job.tasks));
}

static void run(const struct call *call, void *workspace)
{
    struct job job = plan_job(call);

    job.workspace = workspace;
    parallel_for(call->threads, job.tasks, run_task, &job);
}

const struct operator_kernel group_norm_cpu = { workspace_size, run };
