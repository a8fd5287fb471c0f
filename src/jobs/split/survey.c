#include "jobs/split/survey.h"

#include "base/hash.h"
#include "batch/companion_pieces.h"
#include "batch/results.h"
#include "jobs/check/near_search.h"
#include "jobs/check/perceptual_hash.h"

/* Keeps an item's luck here apart from its luck in --sample, --shuffle and random steps. */
#define SPLIT_SALT "split"

struct surveyor {
    struct survey *survey;
    struct batch batch; /* a copy with a tally of its own, which borrows all the rest */

    /* Of the items that can be used. */
    size_t count;
    struct assignee *assignees;
    size_t *positions;
    uint64_t *hashes;
};

/* A flat picture's hash says nothing, so its bytes stand in, and only its exact copies are near. */
static enum imgpre_status measure(struct task *task, uint64_t *bits)
{
    struct perceptual_hash hash;
    struct span bytes;

    TRY(perceptual_hash_measure(&hash, worker_plan(task->worker), ORIENT_UPRIGHT));
    *bits = hash.is_telling ? hash.bits : 0;
    for (uint64_t done = 0; !hash.is_telling && done < task->source->size; done += bytes.size) {
        TRY(source_peek(task->source, done, SOURCE_CHUNK, &bytes, &task->error));
        bytes.size = min_size(bytes.size, SOURCE_CHUNK);
        *bits = hash_bytes(*bits, bytes.data, bytes.size);
    }
    return IMGPRE_OK;
}

static enum imgpre_status examine(void *context, struct task *task)
{
    const struct surveyor *surveyor = context;

    TRY(task_open_image(task, &surveyor->batch));
    TRY(task_check_companions(task, &surveyor->batch));
    TRY(annotator_read_open(&surveyor->batch.annotator, task));
    return surveyor->survey->finds_near ? measure(task, task->state) : IMGPRE_OK;
}

/* Items of several classes are stratified by the very set of them; floats are not at all. */
static int64_t stratum_of(const struct label *label)
{
    return label_type_of(label) == LABEL_FLOAT ? 0 : (int64_t)label_hash(label);
}

static enum imgpre_status enrol(void *context, struct task *task)
{
    struct surveyor *surveyor = context;
    struct survey *survey = surveyor->survey;
    struct lot *lot = &survey->lots[task->position];
    uint64_t seed = hash_text(surveyor->batch.options->seed, SPLIT_SALT);

    *lot = (struct lot){ NO_SET };
    if (task->status != IMGPRE_OK) {
        lot->problem = arena_text(&survey->arena, task->error.message, strlen(task->error.message));
        return lot->problem ? IMGPRE_OK : fail_memory(&task->error);
    }

    const struct annotations *annotations = task->sample.annotated.annotations;
    size_t index = surveyor->count++;

    if (annotations)
        lot->size = annotations->size;
    surveyor->assignees[index] = (struct assignee){ .rank = hash_text(seed, task->item.name),
                                                    .stratum = stratum_of(&task->label),
                                                    .group = index };
    surveyor->positions[index] = task->position;
    surveyor->hashes[index] = *(const uint64_t *)task->state;
    return IMGPRE_OK;
}

static enum imgpre_status find_groups(struct surveyor *surveyor, struct imgpre_error *error)
{
    struct survey *survey = surveyor->survey;
    size_t *firsts = arena_alloc(&survey->arena, surveyor->count, sizeof *firsts);
    size_t *sizes = arena_zalloc(&survey->arena, surveyor->count, sizeof *sizes);

    if (!firsts || !sizes)
        return fail_memory(error);
    TRY(near_groups(surveyor->hashes, surveyor->count, survey->near_bits, firsts, error));
    for (size_t i = 0; i < surveyor->count; i++) {
        size_t size = ++sizes[firsts[i]];

        surveyor->assignees[i].group = firsts[i];
        survey->groups += size == 2;
        if (size > 1)
            survey->largest_group = max_size(survey->largest_group, size);
    }
    return IMGPRE_OK;
}

enum imgpre_status survey_take(struct survey *survey, const struct batch *batch,
                               struct imgpre_error *error)
{
    size_t count = batch->selection.count;
    struct arena *arena = &survey->arena;
    struct surveyor surveyor = {
        .survey = survey,
        .batch = *batch,
        .assignees = arena_alloc(arena, count, sizeof *surveyor.assignees),
        .positions = arena_alloc(arena, count, sizeof *surveyor.positions),
        .hashes = arena_alloc(arena, count, sizeof *surveyor.hashes),
    };

    survey->lots = arena_alloc(arena, count, sizeof *survey->lots);
    if (!survey->lots || !surveyor.assignees || !surveyor.positions || !surveyor.hashes)
        return fail_memory(error);
    TRY(batch_run(&surveyor.batch, &(struct job){ &surveyor, sizeof(uint64_t), examine, enrol },
                  error));
    if (survey->finds_near)
        TRY(find_groups(&surveyor, error));
    TRY(assign_sets(surveyor.assignees, surveyor.count, survey->ratios, error));
    for (size_t i = 0; i < surveyor.count; i++)
        survey->lots[surveyor.positions[i]].set = surveyor.assignees[i].set;
    return IMGPRE_OK;
}

void survey_free(struct survey *survey)
{
    arena_free(&survey->arena);
}
