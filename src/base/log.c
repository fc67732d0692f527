#include "base/log.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static enum pf_verbosity current_verbosity;
static bool is_strict;
static int log_fd = STDERR_FILENO;

/* A writer reserves a slot by storing its topic's hash, and publishes the note by setting `ready`. */
static struct slot {
    atomic_uint_least64_t topic_hash;
    atomic_bool ready;
} slots[PF_MAX_NOTES];
static struct pf_note notes[PF_MAX_NOTES];

void pf_log_setup(enum pf_verbosity verbosity, bool strict)
{
    current_verbosity = verbosity;
    is_strict = strict;
}

void pf_log_to(int fd)
{
    log_fd = fd;
}

/* Dequeues the signal that a failed write raised, unless it was already pending for the program. */
static void consume_signal(int signal, const sigset_t *waiting)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    if (!sigismember(waiting, signal))
        syscall(SYS_rt_sigtimedwait, &only, NULL, &(struct timespec){0}, _NSIG / 8);
}

/* The calls are raw because libc's are cancellation points, which malloc must not be. */
int pf_write_all(int fd, const void *data, size_t size)
{
    int saved = errno, error = 0;
    sigset_t raised, before, waiting;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    sigpending(&waiting);
    for (const char *next = data; size && !error;) {
        long written = syscall(SYS_write, fd, next, size);
        if (written >= 0) {
            next += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            error = -errno;
        }
    }
    if (error == -EPIPE || error == -EFBIG)
        consume_signal(error == -EPIPE ? SIGPIPE : SIGXFSZ, &waiting);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved;
    return error;
}

static PF_THREAD_LOCAL int owner_pid;

void pf_log_through(int pid)
{
    owner_pid = pid;
}

int pf_borrow_descriptor(int fd)
{
    enum { PIDFD_OPEN = 434, PIDFD_GETFD = 438 };
    long process = syscall(PIDFD_OPEN, owner_pid, 0), copy = syscall(PIDFD_GETFD, process, fd, 0);
    syscall(SYS_close, process);
    return (int)copy;
}

/* A borrowed one shares the file offset. The fallback reopens the file through /proc, in append mode. */
static int copy_descriptor(void)
{
    long fd = pf_borrow_descriptor(log_fd);
    char path[48];
    pf_format(path, sizeof path, "/proc/%d/fd/%d", owner_pid, log_fd);
    return (int)(fd >= 0 ? fd
                         : syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY));
}

PF_PRINTF(1, 0) static void print_line(const char *format, va_list arguments)
{
    char line[1024];
    struct pf_text text = pf_text_on(line, sizeof line - 1);
    pf_text_add(&text, "pagefit: ");
    pf_text_addv(&text, format, arguments);
    /* A quoted value may hold a line break. */
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = ' ';
    line[text.length] = '\n';
    int fd = owner_pid ? copy_descriptor() : log_fd;
    pf_write_all(fd, line, text.length + 1);
    if (owner_pid)
        syscall(SYS_close, fd);
}

void pf_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void pf_debug(const char *format, ...)
{
    if (current_verbosity != PF_VERBOSE)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void pf_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    for (;;)
        syscall(SYS_exit_group, PF_EXIT_FAILURE);
}

/* Returns the slot reserved for `topic`, PF_MAX_NOTES if all are taken, or -1 if the topic already has a
 * note. */
static int reserve_slot(const char *topic)
{
    uint64_t hash = 1;
    for (; *topic; topic++)
        hash = hash * 1099511628211U + (unsigned char)*topic;
    for (int i = 0; i < PF_MAX_NOTES; i++) {
        uint_least64_t found = 0;
        if (atomic_compare_exchange_strong(&slots[i].topic_hash, &found, hash))
            return i;
        if (found == hash)
            return -1;
    }
    return PF_MAX_NOTES;
}

void pf_note(enum pf_note_level level, const char *topic, const char *format, ...)
{
    int slot = reserve_slot(topic);
    if (slot < 0)
        return;
    struct pf_note note = {.level = level};
    pf_format(note.topic, sizeof note.topic, "%s", topic);
    struct pf_text message = PF_TEXT(note.message);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&message, format, arguments);
    va_end(arguments);

    if (level == PF_NOTE_FALLBACK && is_strict)
        pf_die("--strict forbids this fallback: %s", note.message);
    note.printed = level != PF_NOTE_INFO && current_verbosity != PF_QUIET;
    if (note.printed)
        pf_error("%s", note.message);
    if (slot < PF_MAX_NOTES) {
        notes[slot] = note;
        atomic_store(&slots[slot].ready, true);
    }
}

size_t pf_notes_copy(struct pf_note out[PF_MAX_NOTES])
{
    size_t count = 0;
    for (size_t i = 0; i < PF_MAX_NOTES; i++)
        if (atomic_load(&slots[i].ready))
            out[count++] = notes[i];
    return count;
}
