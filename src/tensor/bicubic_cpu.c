/*
 * The bicubic operator on the CPU. It resizes pictures: single planes or, where x's channels are
 * interleaved, whole samples. A task takes a band of one picture's rows.
 */
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/parallel.h"
#include "base/size.h"
#include "tensor/bicubic.h"
#include "tensor/copy.h"
#include "tensor/cubic.h"

enum {
    TASKS_PER_THREAD = 4,
    LEAST_BAND_ROWS = 16, /* each band filters a few source rows over again */
};

/* The axes of `x` and `out` below. */
enum { SAMPLES, ROWS, COLUMNS, CHANNELS };

struct job {
    struct imgpre_tensor x, out;
    struct cubic_resizer resizer;
    size_t sample_pictures, bands, tasks;
    int band_rows;
    /* Each thread has the resizer's scratch, a row of floats and a packed row of the dtype. */
    size_t resizer_size, row_size, scratch_size;
    char *scratch;
};

/* One picture of x or of out, as rows that are packed or else pass through `staging`. */
struct picture {
    const struct tensor_kernels *kernels;
    struct imgpre_tensor top_row;
    char *start;
    ptrdiff_t row_step; /* in bytes */
    size_t row_length;
    bool is_packed;
    void *staging;
};

static struct imgpre_tensor channels_last(const struct imgpre_tensor *tensor)
{
    struct imgpre_tensor moved = *tensor;

    tensor_move_axis(&moved, AXIS_C, CHANNELS);
    return moved;
}

static void plan_tasks(struct job *job, size_t threads)
{
    int height = job->resizer.vertical.out;
    size_t pictures = (size_t)job->x.shape[SAMPLES] * job->sample_pictures;
    int wanted_bands = threads == 1 ? 1 : (int)(threads * TASKS_PER_THREAD / pictures) + 1;

    job->band_rows = max_int(divide_up(height, wanted_bands), LEAST_BAND_ROWS);
    job->bands = (size_t)divide_up(height, job->band_rows);
    job->tasks = pictures * job->bands;
}

static struct job plan_job(const struct call *call)
{
    struct job job = { channels_last(&call->inputs[0]), channels_last(&call->outputs[0]) };
    bool is_interleaved = llabs(job.x.strides[CHANNELS]) < llabs(job.x.strides[COLUMNS]);
    int width = (int)job.x.shape[COLUMNS];
    int height = (int)job.x.shape[ROWS];
    struct imgpre_bicubic args;

    memcpy(&args, call->attributes, sizeof args);
    job.resizer = (struct cubic_resizer){
        .kernels = &call->rows,
        .horizontal = cubic_axis_make(width, (int)args.width, args.scale_width, args.align_corners),
        .vertical =
            cubic_axis_make(height, (int)args.height, args.scale_height, args.align_corners),
        .columns = { 0, (int)args.width },
        .channels = is_interleaved ? (size_t)job.x.shape[CHANNELS] : 1,
    };
    job.sample_pictures = is_interleaved ? 1 : (size_t)job.x.shape[CHANNELS];
    plan_tasks(&job, (size_t)call->threads);

    size_t longest_row = max_int(width, (int)args.width) * job.resizer.channels;

    job.resizer_size = cubic_scratch_size(&job.resizer);
    job.row_size = size_round_up(size_mul(longest_row, sizeof(float)), WORKSPACE_ALIGNMENT);
    job.scratch_size = size_add(job.resizer_size, size_mul(job.row_size, 2));
    return job;
}

static struct picture picture_of(const struct job *job, const struct imgpre_tensor *tensor,
                                 size_t index, struct cubic_span columns, void *staging)
{
    struct imgpre_tensor row = *tensor;

    tensor_slice(&row, SAMPLES, index / job->sample_pictures, 1);
    tensor_slice(&row, ROWS, 0, 1);
    tensor_slice(&row, COLUMNS, columns.first, columns.count);
    tensor_slice(&row, CHANNELS, index % job->sample_pictures, job->resizer.channels);
    return (struct picture){
        .kernels = job->resizer.kernels,
        .top_row = row,
        .start = tensor_start(&row),
        .row_step = row.strides[ROWS] * (ptrdiff_t)dtype_size(row.dtype),
        .row_length = (size_t)tensor_count_from(&row, COLUMNS),
        .is_packed = tensor_is_packed_from(&row, COLUMNS),
        .staging = staging,
    };
}

static struct imgpre_tensor row_of(const struct picture *picture, int y)
{
    struct imgpre_tensor row = picture->top_row;

    tensor_slice(&row, ROWS, y, 1);
    return row;
}

static const void *read_row(const void *source, void *dst, int y)
{
    const struct picture *x = source;
    const void *packed = x->start + y * x->row_step;

    if (!x->is_packed) {
        struct imgpre_tensor row = row_of(x, y);

        tensor_gather(x->staging, &row);
        packed = x->staging;
    }
    x->kernels->widen(dst, packed, x->row_length, x->top_row.dtype);
    return packed;
}

static void write_row(const struct picture *out, const float *src, int y)
{
    void *packed = out->is_packed ? out->start + y * out->row_step : out->staging;

    out->kernels->narrow(packed, src, out->row_length, out->top_row.dtype);
    if (!out->is_packed) {
        struct imgpre_tensor row = row_of(out, y);

        tensor_scatter(&row, packed);
    }
}

static void run_task(void *context, size_t index, int thread)
{
    const struct job *job = context;
    const struct cubic_resizer *resizer = &job->resizer;
    char *scratch = job->scratch + thread * job->scratch_size;
    float *floats = (float *)(scratch + job->resizer_size);
    char *staging = scratch + job->resizer_size + job->row_size;
    size_t picture = index / job->bands;
    struct picture x = picture_of(job, &job->x, picture, resizer->source_columns, staging);
    struct picture out = picture_of(job, &job->out, picture, resizer->columns, staging);
    int top = (int)(index % job->bands) * job->band_rows;
    int bottom = min_int(top + job->band_rows, resizer->vertical.out);

    cubic_forget(resizer, scratch);
    for (int y = top; y < bottom; y++) {
        if (out.is_packed && job->out.dtype == IMGPRE_F32) {
            cubic_row(resizer, (float *)(out.start + y * out.row_step), y, read_row, &x, scratch);
        } else {
            cubic_row(resizer, floats, y, read_row, &x, scratch);
            write_row(&out, floats, y);
        }
    }
}

static size_t workspace_size(const struct call *call)
{
    struct job job = plan_job(call);
    size_t threads = min_size((size_t)call->threads, job.tasks);

    return size_add(cubic_table_size(&job.resizer), size_mul(job.scratch_size, threads));
}

static void run(const struct call *call, void *workspace)
{
    struct job job = plan_job(call);

    cubic_prepare(&job.resizer, workspace);
    job.scratch = (char *)workspace + cubic_table_size(&job.resizer);
    parallel_for(call->threads, job.tasks, run_task, &job);
}

const struct operator_kernel bicubic_cpu = { workspace_size, run };
