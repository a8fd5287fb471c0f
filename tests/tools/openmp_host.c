/* A program with an OpenMP pool of its own. It blurs an image with libimgpre, as argv[1] says. */
#include <imgpre.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 1500, POOL_THREADS = 3, HANG_SECONDS = 60 };

static unsigned char image[SIDE * SIDE], alone[SIDE * SIDE], shared[SIDE * SIDE];

static bool blur(int threads, unsigned char *out)
{
    const struct imgpre_pixels pixels = { image, 0, SIDE, SIDE, 1, IMGPRE_U8 };
    struct imgpre_chain *chain = NULL;
    struct imgpre_worker *worker = NULL;
    struct imgpre_result result;
    struct imgpre_error error;
    bool has_failed = imgpre_chain_parse("gauss -s 2", &chain, &error) ||
                      imgpre_worker_new(threads, &worker, &error) ||
                      imgpre_open_pixels(worker, chain, &pixels, &result, &error) ||
                      imgpre_run(worker, out, sizeof image, &error);

    if (has_failed)
        fprintf(stderr, "%s\n", error.message);
    imgpre_worker_free(worker);
    imgpre_chain_free(chain);
    return !has_failed;
}

static bool threads_change_nothing(int threads)
{
    return blur(threads, shared) && memcmp(shared, alone, sizeof image) == 0;
}

/* How many of the pool's threads have been in an earlier call. */
static int use_pool(void)
{
    static _Thread_local bool has_been_here;
    int known = 0;

#pragma omp parallel num_threads(POOL_THREADS) reduction(+ : known)
    {
        known += has_been_here;
        has_been_here = true;
    }
    return known;
}

static bool works_after_fork(void)
{
    int status;

    use_pool();
    if (!threads_change_nothing(4))
        return false;
    if (fork() == 0) {
        alarm(HANG_SECONDS);
        _exit(!threads_change_nothing(4));
    }
    return wait(&status) > 0 && status == 0;
}

static bool keeps_the_pool(void)
{
    return use_pool() == 0 && threads_change_nothing(4) && use_pool() == POOL_THREADS;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof image; i++)
        image[i] = (unsigned char)(i * i >> 7);
    if (argc != 2 || !blur(1, alone))
        return EXIT_FAILURE;
    if (strcmp(argv[1], "fork") == 0)
        return !works_after_fork();
    if (strcmp(argv[1], "pool") == 0)
        return !keeps_the_pool();
    return !threads_change_nothing((int)strtol(argv[1], NULL, 10));
}
