/* Adding rows to a stack's arrays. */
#ifndef JOBS_STACK_ROWS_H
#define JOBS_STACK_ROWS_H

#include "jobs/stack/files.h"

/* Where stack_add put what it was given. */
struct stack_place {
    int64_t result;
    struct {
        int64_t row;
        uint64_t offset;
        size_t row_size;
    } at[MAX_ARRAYS];
};

/* The caller writes the manifest's lines to outputs[STACK_MANIFEST], if that is open. */
enum imgpre_status stack_open(struct stack *stack, unsigned output_flags,
                              struct imgpre_error *error);

/*
 * Makes room for the arrays of the next `results` results. The first call fixes the shapes of the
 * rows, and may bring arrays that were not declared; later ones fail as array_set_join does.
 */
enum imgpre_status stack_add(struct stack *stack, const struct array_set *arrays, int64_t results,
                             struct stack_place *place, struct imgpre_error *error);

/* True if rows must be written in order and one at a time; otherwise threads may write at once. */
bool stack_needs_order(const struct stack *stack);

/*
 * Writes `count` rows of an array that was added at `place`, from its own row `first`. An array
 * that this stack has no place for, as in a .npy stream, is dropped.
 */
enum imgpre_status stack_write(struct stack *stack, const struct stack_place *place,
                               const char *name, int64_t first, int64_t count, const void *data,
                               struct imgpre_error *error);

/* For stack_publish: writes the headers, and brings every array to its final place. */
enum imgpre_status stack_finish_arrays(struct stack *stack, struct imgpre_error *error);

#endif
