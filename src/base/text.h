/* Text built in a caller's buffer. Nothing here allocates or depends on the locale. */
#pragma once

#include "base/util.h"

#include <stdarg.h>

/* `data` always ends in a NUL. What does not fit is dropped. */
struct pf_text {
    char *data;
    size_t capacity;
    size_t length;
};

/* Starts an empty text in `buffer`. `capacity` is at least 1. */
struct pf_text pf_text_on(char *buffer, size_t capacity);
#define PF_TEXT(array) pf_text_on(array, sizeof(array))

/* Appends printf-style text. */
void pf_text_add(struct pf_text *text, const char *format, ...) PF_PRINTF(2, 3);
void pf_text_addv(struct pf_text *text, const char *format, va_list arguments) PF_PRINTF(2, 0);

/* snprintf, for callers that accept truncation. */
void pf_format(char *buffer, size_t capacity, const char *format, ...) PF_PRINTF(3, 4);

/* A short string returned by value. It lives until the end of the full expression: printf("%s",
 * pf_size_word(size).text). */
struct pf_word {
    char text[24];
};

/* Exact, and as an option takes it: "64K", "2M", "1536M". */
struct pf_word pf_size_word(uint64_t bytes);

/* Rounded for reading: "512 B", "1.5 GiB". */
struct pf_word pf_bytes_word(uint64_t bytes);

/* As strerror, but never translated: that would load catalogues and take locks. */
const char *pf_error_text(int error);
