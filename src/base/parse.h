/* String slices, and parsers for option values. Nothing here allocates or depends on the locale. */
#pragma once

#include "base/util.h"

/* Part of a string; it need not end in a NUL. Print it with "%.*s" and PF_SLICE_ARGS. */
struct pf_slice {
    const char *data;
    size_t length;
};
#define PF_SLICE_ARGS(slice) (int)(slice).length, (slice).data

/* A slice of a whole string, which may be NULL. */
struct pf_slice pf_slice_of(const char *string);
struct pf_slice pf_slice_trim(struct pf_slice slice);

/* Whether the slice is `word`, in any case. */
bool pf_slice_is(struct pf_slice slice, const char *word);

/* Moves what precedes the first of the `separators` from `rest` to `item`, trimmed. Returns false once
 * `rest` is used up, when its `data` is NULL. "a,,b," yields four items, two of them empty. */
bool pf_slice_split(struct pf_slice *rest, const char *separators, struct pf_slice *item);

/* Each ignores blanks around the value, and returns 0, -EINVAL, or -ERANGE on overflow. */
int pf_parse_uint(struct pf_slice slice, uint64_t *out);
int pf_parse_size(struct pf_slice slice, size_t *out); /* 2M, 2MB, 2m, 2MiB, 2048 kB, 2097152, 1.5G */
int pf_parse_bool(struct pf_slice slice, bool *out);   /* yes, y, on, true, 1, and their opposites */

/* What follows the last slash. */
const char *pf_base_name(const char *path);

/* secure_getenv on an explicit array: `environ` is not yet set when the shim starts. */
const char *pf_env_get(char *const *envp, const char *name);
