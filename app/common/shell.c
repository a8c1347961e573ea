#include "common/shell.h"

#include <sys/wait.h>

int clew_shell_status(int wait_status) {
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                  : CLEW_SIGNAL_STATUS + WTERMSIG(wait_status);
}
