#include "cli/measure/input.h"

#include "base/log.h"
#include "cli/measure/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void pf_input_open(struct pf_input *input)
{
    struct stat status;
    *input = (struct pf_input){.start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    if (fstat(STDIN_FILENO, &status) == 0 && !isatty(STDIN_FILENO))
        input->kind = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ? PF_INPUT_STREAM : PF_INPUT_FILE;
    if (input->kind == PF_INPUT_STREAM && !(input->record = pf_scratch_file()))
        pf_die("cannot keep the input in %s: %s. Set TMPDIR to another folder", pf_scratch_parent(),
               strerror(errno));
}

int pf_input_begin(struct pf_input *input)
{
    if (input->kind == PF_INPUT_NONE)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input->kind == PF_INPUT_FILE) {
        lseek(STDIN_FILENO, input->start, SEEK_SET);
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    input->pipe = ends[1];
    input->replayed = 0;
    fcntl(input->pipe, F_SETFL, O_NONBLOCK);
    return ends[0];
}

void pf_input_end(struct pf_input *input)
{
    if (input->pipe)
        close(input->pipe);
    input->pipe = 0;
}

struct pollfd pf_input_wait(struct pf_input *input)
{
    bool caught_up = input->replayed == input->recorded;
    if (caught_up && input->ended)
        pf_input_end(input);
    if (input->pipe && caught_up)
        return (struct pollfd){STDIN_FILENO, POLLIN, 0};
    return (struct pollfd){input->pipe ? input->pipe : -1, POLLOUT, 0};
}

bool pf_input_pump(struct pf_input *input)
{
    static char buffer[64 * PF_KIB];
    if (input->replayed < input->recorded) {
        ssize_t got = pread(fileno(input->record), buffer, sizeof buffer, input->replayed);
        ssize_t written = got > 0 ? write(input->pipe, buffer, (size_t)got) : 0;
        if (written > 0)
            input->replayed += written;
        else if (written < 0 && errno != EAGAIN)
            pf_input_end(input);
        return got > 0;
    }
    ssize_t got = read(STDIN_FILENO, buffer, sizeof buffer);
    if (got <= 0) {
        input->ended = got == 0 || errno != EAGAIN;
        return true;
    }
    errno = -pf_write_all(fileno(input->record), buffer, (size_t)got);
    input->recorded += got;
    return errno == 0;
}
