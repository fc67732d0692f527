/* A subcommand's command line, as a table. The parser, --help, the shell's completion and the man page all
 * follow from it. After changing a table, build the target option-docs to update the man page. */
#pragma once

#include "cli/settings.h"

/* A flag as the user gave it. */
struct pf_given {
    const struct pf_flag *flag;
    const char *value; /* NULL if there was none */
    const char *typed; /* the flag and its value, for messages */
    const char *next;  /* the following word, or NULL */
};

enum pf_flag_kind {
    PF_FLAG_OWN,     /* the subcommand's own: it is read into the subcommand's options */
    PF_FLAG_SETTING, /* one of pf_options: it is read into a struct pf_settings */
    PF_FLAG_HUGECTL, /* likewise, under hugectl's name. Its value is optional, and must follow an = */
    PF_FLAG_HELP,
};

struct pf_flag {
    const char *name;
    const char *argument; /* what --help calls the value; NULL for a switch */
    const char *summary;  /* with the default in brackets */
    /* Checks the value and stores it. `to` is the subcommand's options, plus `offset`. */
    void (*read)(void *to, struct pf_given given);
    size_t offset;
    size_t most;         /* the limit of a count */
    const char *refusal; /* if set, the flag is not listed, and using it fails with this message */
    char letter;
    enum pf_flag_kind kind;
};

/* In a row: the flag is stored in this member. A bool is a switch, a string takes any value, a size_t
 * takes a number from 1 to `most`, and a double takes a time, in seconds. */
// clang-format off
#define PF_STORE(type, member)                                                        \
    .offset = offsetof(type, member), .read = _Generic(((type *)NULL)->member,        \
        bool: pf_read_switch, const char *: pf_read_string, size_t: pf_read_count, \
        double: pf_read_time)
// clang-format on

/* In a row: `reader` is given the address of this member. */
#define PF_READ(type, member, reader) .offset = offsetof(type, member), .read = (reader)

void pf_read_switch(void *to, struct pf_given given);
void pf_read_string(void *to, struct pf_given given);
void pf_read_count(void *to, struct pf_given given);
void pf_read_time(void *to, struct pf_given given);

enum { PF_MAX_OWN_FLAGS = 24, PF_MAX_FLAGS = PF_MAX_OWN_FLAGS + PF_OPTION_COUNT + 7 };

struct pf_syntax {
    const char *name, *summary;
    const char *usage;       /* what follows the name; a line for each form */
    const char *description; /* before the flags in --help */
    const char *notes;       /* after them, or NULL */
    bool takes_settings;     /* the options of `pagefit run`, except those whose names `flags` has too */
    bool lists_settings;     /* in its --help */
    bool takes_command;      /* the flags end at the first operand */
    struct pf_flag flags[PF_MAX_OWN_FLAGS];
};

/* Every flag of a subcommand. A row without a name ends the list. */
struct pf_flag_list {
    struct pf_flag of[PF_MAX_FLAGS + 1];
};

void pf_syntax_flags(const struct pf_syntax *syntax, struct pf_flag_list *out);

/* The flag called `name`, in any case and with - or _, or NULL. */
const struct pf_flag *pf_flag_find(const struct pf_flag_list *flags, struct pf_slice name);
