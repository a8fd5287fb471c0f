#include "batch/loader/survey.h"

#include <stdlib.h>

struct survey *survey_new(size_t item_count)
{
    return calloc(1,
                  size_add(sizeof(struct survey), size_mul(item_count, sizeof(struct forecast))));
}

struct extent task_result_size(const struct task *task)
{
    struct shape shape = worker_plan(task->worker)->shape;

    return (struct extent){ shape.width, shape.height };
}

enum imgpre_status task_forecast(struct task *task, const struct batch *batch,
                                 struct forecast *forecast)
{
    TRY(task_open_image(task, batch));
    *forecast = (struct forecast){ .size = task_result_size(task) };
    for (bool has_more = true; has_more; forecast->results++)
        TRY(worker_next(task->worker, &has_more));
    return IMGPRE_OK;
}

void survey_note(struct survey *survey, size_t index, struct forecast forecast)
{
    survey->items[index] = forecast;
    survey->largest_area = max_size(survey->largest_area, extent_area(forecast.size));
}
