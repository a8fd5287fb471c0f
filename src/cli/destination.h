/* What -o and -f ask for. */
#ifndef CLI_DESTINATION_H
#define CLI_DESTINATION_H

#include "chain/encode.h"
#include "cli/command.h"
#include "tensor/files/tensor_file.h"

enum destination { TO_STREAM, TO_FILE, TO_FOLDER };

enum destination destination_of(const struct options *options);

/* Takes an -o with nothing there yet for a folder, as if it ended in a slash. */
enum imgpre_status take_output_as_folder(struct invocation *invocation);

/* Fails if the output is a terminal, or a stream with --resume. */
enum imgpre_status check_destination(struct invocation *invocation);

/* The format that -f or the output's extension names; encoding->format is NULL if none does. */
enum imgpre_status choose_image_format(struct invocation *invocation, struct encoding *encoding);

/* The same for images inside a tar, where only -f counts. */
enum imgpre_status choose_member_format(struct invocation *invocation, struct encoding *encoding);

/* True if the chain at most selects, and no option says how to encode. */
bool asks_for_no_change(struct invocation *invocation);

/* Fails unless this build can write a tar, and an output file is named like one. */
enum imgpre_status check_tar_name(struct invocation *invocation);

/* Like choose_image_format, for tensors of `dtype`; .npy if none does. `extension` may be NULL. */
enum imgpre_status choose_tensor_format(struct invocation *invocation, enum imgpre_dtype dtype,
                                        enum tensor_format *format, const char **extension);

/*
 * For --dry-run: prints the chain. True if there is no more to do, because no input was named, and
 * a dry run does not wait for standard input.
 */
bool print_dry_run(const struct invocation *invocation);

/* The same for a command whose recipe is more than its chain. */
bool print_dry_run_of(const struct invocation *invocation, const char *recipe);

/* True if a table of what was written is wanted, and standard output is free for it. */
bool wants_summary(const struct invocation *invocation);

/* Prints a command's closing text in the progress bar's place, and frees it. */
enum imgpre_status print_result(struct invocation *invocation, struct buffer *text);

#endif
