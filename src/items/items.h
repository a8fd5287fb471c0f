/* Finding the items of a run among its inputs. */
#ifndef ITEMS_ITEMS_H
#define ITEMS_ITEMS_H

#include "io/file_id.h"
#include "items/list.h"
#include "items/observer.h"
#include "items/options.h"

/* Fills a zeroed list. A file that cannot be opened is listed all the same, and fails later. */
enum imgpre_status item_list_find(struct item_list *list, const struct batch_options *options,
                                  const struct observer *observer, struct imgpre_error *error);

#endif
