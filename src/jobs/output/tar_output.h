/* An output that is a tar. Messages start with the path. */
#ifndef JOBS_OUTPUT_TAR_OUTPUT_H
#define JOBS_OUTPUT_TAR_OUTPUT_H

#include "io/archive/tar_writer.h"
#include "jobs/output/output.h"

/* A zeroed one is closed. It must not move while it is open. */
struct tar_output {
    struct output output;
    struct tar_writer writer;
};

/* Call tar_output_discard whatever the result. */
enum imgpre_status tar_output_open(struct tar_output *tar, const char *path, unsigned flags,
                                   struct imgpre_error *error);

/* As tar_writer_add. A stream passes each member on at once. */
enum imgpre_status tar_output_add(struct tar_output *tar, const char *name, struct span bytes,
                                  bool is_companion, struct imgpre_error *error);

/* Ends the tar, gives it its name and closes it. */
enum imgpre_status tar_output_publish(struct tar_output *tar, struct imgpre_error *error);

void tar_output_discard(struct tar_output *tar);

#endif
