#include "items/part.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/path.h"
#include "base/size.h"

struct launcher {
    const char *name;
    const char *rank, *size;
};

/* The innermost first: mpirun may run inside a Slurm job. */
static const struct launcher launchers[] = {
    { "Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
    { "MPICH", "PMI_RANK", "PMI_SIZE" },
    { "Slurm's srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
    { "Slurm's srun", "SLURM_PROCID", "SLURM_NTASKS" },
};

struct share {
    uint64_t index, count;
};

static bool read_variable(const char *name, uint64_t *value)
{
    const char *text = getenv(name);

    return text && number_parse_unsigned(text, value) && *value <= UINT32_MAX;
}

static const char *find_launcher(struct share *share)
{
    /* A batch script has SLURM_PROCID and SLURM_NTASKS too, but is one process, not all of them. */
    bool is_batch_script = getenv("SLURM_JOB_ID") && !getenv("SLURM_STEP_ID");

    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        if (is_batch_script && strcmp(launchers[i].rank, "SLURM_PROCID") == 0)
            continue;
        if (read_variable(launchers[i].rank, &share->index) &&
            read_variable(launchers[i].size, &share->count))
            return launchers[i].name;
    }
    *share = (struct share){ 0, 1 };
    return NULL;
}

/* True if each of the outer launcher's processes has started a block of ranks, with this in it. */
static bool is_started_inside(struct share rank, struct share outer)
{
    if (getenv("TORCHELASTIC_RUN_ID") || outer.count <= 1)
        return true;
    if (rank.count <= outer.count || rank.count % outer.count != 0)
        return false;
    /* Rank 0 is also what a batch script exports. */
    return rank.index / (rank.count / outer.count) == outer.index &&
           (rank.index > 0 || getenv("LOCAL_RANK"));
}

/*
 * RANK and WORLD_SIZE are torchrun's, which may run inside another launcher. But job scripts export
 * them too, and then every process that srun or mpirun starts inherits the same rank.
 */
static enum imgpre_status consider_rank(struct share *share, const char **launcher,
                                        struct imgpre_error *error)
{
    struct share rank;

    if (!read_variable("RANK", &rank.index) || !read_variable("WORLD_SIZE", &rank.count))
        return IMGPRE_OK;
    if (is_started_inside(rank, *share)) {
        *share = rank;
        *launcher = "torchrun";
    } else if (rank.count > share->count) {
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--part auto: %s says part %" PRIu64 "/%" PRIu64 ", but RANK and WORLD_SIZE, "
                    "which may be inherited, say %" PRIu64 "/%" PRIu64
                    "; unset RANK, or type --part K/N",
                    *launcher, share->index, share->count, rank.index, rank.count);
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_job_array(struct share *share, struct imgpre_error *error)
{
    uint64_t id;
    uint64_t first = 0;
    uint64_t step = 1;
    uint64_t last;

    if (!read_variable("SLURM_ARRAY_TASK_ID", &id) ||
        !read_variable("SLURM_ARRAY_TASK_COUNT", &share->count))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--part auto: the job array does not say its size; type --part K/N");
    read_variable("SLURM_ARRAY_TASK_MIN", &first);
    read_variable("SLURM_ARRAY_TASK_STEP", &step);
    if (step == 0 ||
        (read_variable("SLURM_ARRAY_TASK_MAX", &last) && (last - first) / step + 1 != share->count))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--part auto: the job array's ids have gaps; type --part K/N");
    share->index = (id - first) / step;
    return IMGPRE_OK;
}

static enum imgpre_status read_environment(struct share *share, const char **launcher,
                                           struct imgpre_error *error)
{
    struct share array;

    *launcher = find_launcher(share);
    TRY(consider_rank(share, launcher, error));
    if (getenv("SLURM_ARRAY_TASK_ID")) {
        TRY(read_job_array(&array, error));
        /* Each task of an array may launch several processes in turn. */
        *launcher = share->count > 1 ? "a Slurm job array and its ranks" : "a Slurm job array";
        share->index += array.index * share->count;
        share->count *= array.count;
    }
    if (*launcher)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "--part auto: found no variables of a Slurm job array, srun, Open MPI, MPICH or "
                "torchrun; type --part K/N");
}

bool part_has_launcher(void)
{
    struct share share;

    return find_launcher(&share) || (getenv("RANK") && getenv("WORLD_SIZE")) ||
           getenv("SLURM_ARRAY_TASK_ID");
}

enum imgpre_status part_parse(const char *text, struct part *part, const char **launcher,
                              struct imgpre_error *error)
{
    struct share share;
    const char *rest = text;

    *launcher = NULL;
    if (strcmp(text, "auto") == 0)
        TRY(read_environment(&share, launcher, error));
    else if (!number_scan_unsigned(&rest, &share.index) || *rest != '/' ||
             !number_parse_unsigned(rest + 1, &share.count))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--part: '%.60s' is not K/N, such as 0/8, or auto",
                    text);
    if (share.index >= share.count || share.count > MAX_PARTS)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--part: in K/N, K counts from 0 to N-1, and N is at most %d", MAX_PARTS);
    *part = (struct part){ (int)share.index, (int)share.count };
    return IMGPRE_OK;
}

size_t part_start(struct part part, int index, size_t total)
{
    return (size_t)((uint64_t)index * total / (uint64_t)part.count);
}

void part_path(struct buffer *out, const char *path, struct part part)
{
    const char *extension = path_extension(path);

    buffer_add(out, path, (size_t)(extension - path));
    if (part.count)
        buffer_printf(out, ".part-%05d-of-%05d", part.index, part.count);
    buffer_add_text(out, extension);
}
