#include "base/parallel.h"

#include <omp.h>

#include "base/size.h"

void parallel_for(int threads, size_t count, parallel_task *task, void *context)
{
    if (threads <= 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }

    /* Unless it is monotonic, LLVM's runtime lets a thread go back to an earlier index. */
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(min_size(threads, count))
    for (size_t index = 0; index < count; index++)
        task(context, index, omp_get_thread_num());
}

void parallel_release(void)
{
    if (!omp_in_parallel())
        omp_pause_resource_all(omp_pause_soft);
}
