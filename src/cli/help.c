#include "cli/help.h"

#include "config/reading.h"
#include "job/machine_checks.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 100 };

static void print_paragraph(const char *text)
{
    size_t column = 0;
    for (struct pf_slice rest = pf_slice_of(text), word; pf_slice_split(&rest, " ", &word);) {
        const char *gap = !column || column + 1 + word.length > WIDTH ? "\n" : " ";
        column = (*gap == ' ' ? column + 1 : 0) + word.length;
        printf("%s%.*s", gap, PF_SLICE_ARGS(word));
    }
    putchar('\n');
}

static void print_flag(const struct pf_flag *flag)
{
    char form[48], letter[4] = "";
    pf_format(form, sizeof form, "--%s %s", flag->name, flag->argument ? flag->argument : "");
    if (flag->letter)
        pf_format(letter, sizeof letter, "-%c,", flag->letter);
    printf("  %3s %-20s %s", letter, form, flag->summary);
    if (flag->kind == PF_FLAG_SETTING && flag->argument)
        printf(" [%s]", pf_option_find(pf_slice_of(flag->name))->initial);
    putchar('\n');
}

void pf_help_print(const struct pf_syntax *syntax)
{
    const char *lead = "usage:";
    for (struct pf_slice rest = pf_slice_of(syntax->usage), form; pf_slice_split(&rest, "\n", &form);
         lead = "")
        printf("%6s pagefit %s %.*s\n", lead, syntax->name, PF_SLICE_ARGS(form));
    print_paragraph(syntax->description);
    puts("\noptions:");
    struct pf_flag_list flags;
    pf_syntax_flags(syntax, &flags);
    for (const struct pf_flag *flag = flags.of; flag->name; flag++)
        if (!flag->refusal &&
            (syntax->lists_settings || flag->kind == PF_FLAG_OWN || flag->kind == PF_FLAG_HELP))
            print_flag(flag);
    if (syntax->notes)
        print_paragraph(syntax->notes);
}

void pf_help_print_flags(const struct pf_syntax *syntax)
{
    struct pf_flag_list flags;
    pf_syntax_flags(syntax, &flags);
    for (const struct pf_flag *flag = flags.of; flag->name; flag++)
        if (!flag->refusal)
            printf("--%s%s%s\n", flag->name, flag->argument ? " " : "", flag->argument ? flag->argument : "");
}

static bool takes(const struct pf_option *option, struct pf_slice value)
{
    struct pf_config scratch = {0};
    struct pf_reading reading = pf_reading_of(&scratch, NULL, NULL, &pf_machine_checks);
    return pf_reading_set(&reading, option, value, "", value);
}

/* Lists and assignments are examples, not choices. Such a word as papi_avail names a program. */
static bool is_choice(struct pf_slice text)
{
    return strcspn(text.data, islower((unsigned char)text.data[0]) ? ",= _" : ",= ") >= text.length;
}

static bool is_first_mention(const char *details, struct pf_slice word)
{
    const char *quoted = word.data - 1;
    return memmem(details, strlen(details), quoted, word.length + 2) == quoted;
}

/* The words are those that the option's text in the manual quotes, and that its parser takes. */
void pf_help_print_values(const char *flag)
{
    const struct pf_option *option = flag ? pf_option_find(pf_slice_of(flag + strspn(flag, "-"))) : NULL;
    if (!option)
        pf_die("--values takes an option of 'pagefit run', as in: pagefit --values pages");
    if (!option->argument || option->type->is_path)
        return;
    struct pf_slice rest = pf_slice_of(option->details), prose, word;
    while (pf_slice_split(&rest, "`", &prose) && pf_slice_split(&rest, "`", &word))
        if (is_choice(word) && is_first_mention(option->details, word) && takes(option, word))
            printf("%.*s\n", PF_SLICE_ARGS(word));
}
