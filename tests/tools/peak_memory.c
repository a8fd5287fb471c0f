/*
 * peak_memory COMMAND...: runs the command, and prints its peak resident memory in KiB.
 * A child counts the memory of the process that forked it, so Python cannot measure this itself.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct rusage usage;
    int status;
    pid_t child = argc > 1 ? fork() : -1;

    if (child == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) != child || !WIFEXITED(status))
        return EXIT_FAILURE;
    printf("%ld\n", usage.ru_maxrss);
    return WEXITSTATUS(status);
}
