#include "cli/flags.h"

#include "base/spelling.h"
#include "cli/allocate.h"
#include "cli/help.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    const struct pf_syntax *syntax;
    struct pf_flag_list flags;
    char **next; /* the words not yet read */
    void *options;
    struct pf_settings *settings;
};

static _Noreturn void reject(const struct parser *parser, const char *typed)
{
    const char *name = typed + (typed[1] == '-' ? 2 : 1);
    struct pf_guess guess = {.typed = {name, strcspn(name, "=")}};
    for (const struct pf_flag *flag = parser->flags.of; flag->name; flag++)
        if (!flag->refusal)
            pf_guess_consider(&guess, flag->name);
    if (guess.best)
        pf_die("unknown option '%s'. Did you mean --%s?", typed, guess.best);
    pf_die("unknown option '%s'. For the list: pagefit %s --help", typed, parser->syntax->name);
}

/* Returns whether the flag is an option of `pagefit run`. */
static bool apply(const struct parser *parser, struct pf_given given)
{
    const struct pf_flag *flag = given.flag;
    if (flag->kind == PF_FLAG_HELP) {
        pf_help_print(parser->syntax);
        exit(fflush(stdout) == 0 ? 0 : PF_EXIT_FAILURE);
    }
    if (flag->kind == PF_FLAG_OWN)
        flag->read((char *)parser->options + flag->offset, given);
    else if (parser->settings)
        flag->read(parser->settings, given);
    return flag->kind != PF_FLAG_OWN;
}

/* A pattern may start with one dash, but no setting starts with a dash and a letter. */
static bool can_be_value(const struct pf_flag *flag, const char *word)
{
    if (!word || word[0] != '-')
        return word != NULL;
    return word[1] != '-' && !(flag->kind == PF_FLAG_SETTING && isalpha((unsigned char)word[1]));
}

/* --NAME, --NAME=VALUE, --NAME VALUE, or --no-NAME for a setting that is a switch. */
static bool take_long(struct parser *parser, const char *typed)
{
    struct pf_slice name = {typed + 2, strcspn(typed + 2, "=")};
    const char *value = name.data[name.length] ? name.data + name.length + 1 : NULL;
    const struct pf_flag *flag = pf_flag_find(&parser->flags, name);
    if (!flag && !value && strncmp(typed, "--no-", 5) == 0) {
        flag = pf_flag_find(&parser->flags, pf_slice_of(typed + 5));
        flag = flag && flag->kind == PF_FLAG_SETTING && !flag->argument ? flag : NULL;
        value = "no";
    }
    if (!flag)
        reject(parser, typed);
    if (flag->refusal)
        pf_die("%s", flag->refusal);
    if (value && !flag->argument && (flag->kind == PF_FLAG_OWN || flag->kind == PF_FLAG_HELP))
        pf_die("--%s takes no value", flag->name);
    char with_value[256];
    if (!value && flag->argument) {
        if (!can_be_value(flag, *parser->next))
            pf_die("--%s needs a value: %s", flag->name, flag->summary);
        value = *parser->next++;
        pf_format(with_value, sizeof with_value, "%s %s", typed, *value ? value : "''");
        typed = with_value;
    }
    return apply(parser, (struct pf_given){flag, value, typed, *parser->next});
}

static const struct pf_flag *find_letter(const struct parser *parser, char letter, const char *typed)
{
    for (const struct pf_flag *flag = parser->flags.of; flag->name; flag++)
        if (flag->letter == letter)
            return flag;
    reject(parser, typed);
}

/* Switches, as in -qn. All are looked up first, so that -heap is not read as -h. */
static bool take_letters(const struct parser *parser, const char *typed)
{
    for (const char *letter = typed + 1; *letter; letter++)
        find_letter(parser, *letter, typed);
    bool is_run_option = false;
    for (const char *letter = typed + 1; *letter; letter++)
        is_run_option |=
            apply(parser, (struct pf_given){find_letter(parser, *letter, typed), .typed = typed});
    return is_run_option;
}

/* Returns whether the flag is an option of `pagefit run`. */
static bool take_flag(struct parser *parser, const char *typed)
{
    return typed[1] == '-' ? take_long(parser, typed) : take_letters(parser, typed);
}

static char **start_run_options(char **argv)
{
    size_t count = 0;
    while (argv[count])
        count++;
    char **words = pf_allocate(count + 1, sizeof *words);
    words[0] = argv[0];
    return words;
}

struct pf_arguments pf_flags_parse(const struct pf_syntax *syntax, char **argv, void *options,
                                   struct pf_settings *settings)
{
    struct parser parser = {.syntax = syntax, .next = argv + 1, .options = options, .settings = settings};
    pf_syntax_flags(syntax, &parser.flags);
    struct pf_arguments out = {argv + 1, syntax->takes_settings ? start_run_options(argv) : NULL, 1};
    char **operand = out.operands;
    for (bool takes_flags = true; *parser.next;) {
        char **word = parser.next++;
        if (!takes_flags || (*word)[0] != '-' || !(*word)[1]) {
            *operand++ = *word;
            takes_flags &= !syntax->takes_command;
        } else if (strcmp(*word, "--") == 0) {
            takes_flags = false;
        } else if (take_flag(&parser, *word)) {
            while (out.run_options && word < parser.next)
                out.run_options[out.run_option_count++] = *word++;
        }
    }
    *operand = NULL;
    return out;
}

void pf_flags_give(char **run_options, struct pf_settings *settings)
{
    static const struct pf_syntax only_settings = {.name = "run", .takes_settings = true};
    struct parser parser = {.syntax = &only_settings, .next = run_options + 1, .settings = settings};
    pf_syntax_flags(&only_settings, &parser.flags);
    while (*parser.next)
        take_flag(&parser, *parser.next++);
}
