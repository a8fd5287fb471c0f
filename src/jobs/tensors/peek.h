/* A look at an input's first bytes that leaves them for whoever reads it. */
#ifndef JOBS_TENSORS_PEEK_H
#define JOBS_TENSORS_PEEK_H

#include <stddef.h>

/*
 * Copies up to `size` bytes and returns their count. "-" is standard input; if that is a pipe, this
 * waits for its first bytes. Gives 0 for what cannot be looked at harmlessly, such as a terminal.
 */
size_t peek_input(const char *path, void *bytes, size_t size);

#endif
