#include "report/words.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

struct pf_word pf_percent_word(uint64_t part, uint64_t whole)
{
    struct pf_word word;
    unsigned percent = whole ? (unsigned)((double)part * 100 / (double)whole + 0.5) : 0;
    if (percent == 100 && part < whole)
        percent = 99;
    if (percent == 0 && part)
        pf_format(word.text, sizeof word.text, "<1%%");
    else
        pf_format(word.text, sizeof word.text, "%u%%", percent);
    return word;
}

struct pf_word pf_count_word(uint64_t count)
{
    struct pf_word word;
    struct pf_text text = PF_TEXT(word.text);
    uint64_t step = 1;
    size_t thousands = 0;
    for (; count / step >= 1000; step *= 1000)
        thousands++;
    if (count >= 100000000) {
        pf_text_add(&text, "%" PRIu64 ".%" PRIu64 " %c", count / step, count / (step / 10) % 10,
                    " kMGTPE"[thousands]);
        return word;
    }
    pf_text_add(&text, "%" PRIu64, count / step);
    while (step /= 1000)
        pf_text_add(&text, ",%03" PRIu64, count / step % 1000);
    return word;
}

struct pf_word pf_duration_word(uint64_t milliseconds)
{
    struct pf_word word;
    struct pf_text text = PF_TEXT(word.text);
    uint64_t seconds = milliseconds / 1000;
    if (milliseconds < 100)
        pf_text_add(&text, "%" PRIu64 " ms", milliseconds);
    else if (seconds < 120)
        pf_text_add(&text, "%" PRIu64 ".%02" PRIu64 " s", seconds, milliseconds % 1000 / 10);
    else if (seconds < 3600)
        pf_text_add(&text, "%" PRIu64 " min %" PRIu64 " s", seconds / 60, seconds % 60);
    else
        pf_text_add(&text, "%" PRIu64 " h %" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
    return word;
}

const struct pf_memory_name pf_memory_kinds[PF_MEMORY_KINDS] = {
    [PF_MEMORY_HEAP] = {"heap", "heap"},
    [PF_MEMORY_STATIC] = {"static", "static data"},
    [PF_MEMORY_STACKS] = {"stacks", "stacks"},
    [PF_MEMORY_MAPPINGS] = {"mappings", "the program's mappings"},
    [PF_MEMORY_TABLES] = {"tables", "pagefit's tables"},
};

const char *pf_note_level_name(enum pf_note_level level)
{
    static const char *const names[] = {"info", "warning", "fallback"};
    return names[level];
}

/* The length of the printable character at `bytes`, or 0 if there is none. */
static size_t character_length(const unsigned char *bytes)
{
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= lowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void pf_report_make_printable(char *string)
{
    while (*string) {
        size_t length = character_length((const unsigned char *)string);
        if (!length)
            *string++ = '?';
        string += length;
    }
}

void pf_report_add_list(const struct pf_cpuset *set, struct pf_text *out)
{
    char list[48];
    struct pf_text text = PF_TEXT(list);
    pf_cpuset_format(set, &text);
    char *comma = text.length + 1 == sizeof list ? strrchr(list, ',') : NULL;
    if (comma)
        *comma = '\0';
    pf_text_add(out, "%s%s", list, comma ? ",..." : "");
}

struct pf_word pf_signal_word(unsigned signal)
{
#define NAMED(name) [name] = #name
    static const char *const names[] = {NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),
                                        NAMED(SIGTRAP), NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),
                                        NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE),
                                        NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU), NAMED(SIGXFSZ)};
    struct pf_word word;
    if (signal < PF_COUNT(names) && names[signal])
        pf_format(word.text, sizeof word.text, "%s", names[signal]);
    else
        pf_format(word.text, sizeof word.text, "signal %u", signal);
    return word;
}
