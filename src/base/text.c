#include "base/text.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

struct pf_text pf_text_on(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct pf_text){.data = buffer, .capacity = capacity};
}

void pf_text_addv(struct pf_text *text, const char *format, va_list arguments)
{
    int added = vsnprintf(text->data + text->length, text->capacity - text->length, format, arguments);
    if (added > 0)
        text->length = pf_min(text->length + (size_t)added, text->capacity - 1);
}

void pf_text_add(struct pf_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(text, format, arguments);
    va_end(arguments);
}

void pf_format(char *buffer, size_t capacity, const char *format, ...)
{
    struct pf_text text = pf_text_on(buffer, capacity);
    va_list arguments;
    va_start(arguments, format);
    pf_text_addv(&text, format, arguments);
    va_end(arguments);
}

struct pf_word pf_size_word(uint64_t bytes)
{
    static const char *const units[] = {"", "K", "M", "G", "T"};
    size_t unit = 0;
    for (; bytes && bytes % 1024 == 0 && unit + 1 < PF_COUNT(units); unit++)
        bytes /= 1024;
    struct pf_word word;
    pf_format(word.text, sizeof word.text, "%" PRIu64 "%s", bytes, units[unit]);
    return word;
}

struct pf_word pf_bytes_word(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
    struct pf_word word;
    if (bytes < 1024) {
        pf_format(word.text, sizeof word.text, "%" PRIu64 " B", bytes);
        return word;
    }
    size_t unit = 0;
    for (; bytes >= PF_MIB && unit + 1 < PF_COUNT(units); unit++)
        bytes /= 1024;
    uint64_t tenths = (bytes * 10 + 512) / 1024;
    pf_format(word.text, sizeof word.text, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10,
              units[unit]);
    return word;
}

const char *pf_error_text(int error)
{
#if __GLIBC_PREREQ(2, 32)
    const char *text = strerrordesc_np(error);
    return text ? text : "Unknown error";
#else
    return strerror_l(error, newlocale(LC_ALL_MASK, "C", NULL));
#endif
}
