/* option_docs markdown|man < PAGE: copies a page, with each part between two marks written afresh from the
 * option table or from the subcommands' tables of flags. */
#include "cli/commands.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void print_markdown(const struct pf_option *option)
{
    printf("\n### `--%s%s%s`", option->name, option->argument ? " " : "",
           option->argument ? option->argument : "");
    if (option->letter)
        printf(", `-%c`", option->letter);
    printf("\n\nVariable `%s`, default `%s`.\n\n%s\n", pf_option_variable(option).text, option->initial,
           option->details);
}

/* Backquotes and flags become bold, and each sentence gets a line. */
static void print_roff(const char *text)
{
    bool literal = false, in_flag = false;
    fputs(strchr(".'", *text) ? "\\&" : "", stdout);
    for (; *text; text++) {
        bool was_bold = literal || in_flag;
        literal ^= *text == '`';
        in_flag = in_flag ? *text == '-' || islower((unsigned char)*text) : strncmp(text, "--", 2) == 0;
        if (was_bold != (literal || in_flag))
            fputs(was_bold ? "\\fR" : "\\fB", stdout);
        if (*text == '-' && (literal || in_flag))
            fputs("\\-", stdout);
        else if (text[0] == '.' && text[1] == ' ')
            fputs(strchr(".'", (++text)[1]) ? ".\n\\&" : ".\n", stdout);
        else if (*text != '`')
            putchar(*text);
    }
    puts(in_flag ? "\\fR" : "");
}

static void print_man_flag(const struct pf_flag *flag)
{
    char entry[1024];
    struct pf_text text = PF_TEXT(entry);
    if (flag->letter)
        pf_text_add(&text, "`-%c`, ", flag->letter);
    pf_text_add(&text, "`--%s`", flag->name);
    if (flag->argument)
        pf_text_add(&text, " \\fI%s\\fR", flag->argument);
    const struct pf_option *option = pf_option_find(pf_slice_of(flag->name));
    if (flag->kind == PF_FLAG_SETTING)
        pf_text_add(&text, "\n%s\n.br\nVariable `%s`, default `%s`.", option->details,
                    pf_option_variable(option).text, option->initial);
    else
        pf_text_add(&text, "\n%c%s.", toupper((unsigned char)flag->summary[0]), flag->summary + 1);
    puts(".TP");
    print_roff(entry);
}

static void print_man_command(const struct pf_syntax *syntax)
{
    printf(".SS pagefit %s\n", syntax->name);
    for (struct pf_slice rest = pf_slice_of(syntax->usage), form; pf_slice_split(&rest, "\n", &form);) {
        char line[200];
        pf_format(line, sizeof line, "`pagefit %s` %.*s", syntax->name, PF_SLICE_ARGS(form));
        print_roff(line);
        puts(rest.data ? ".br" : ".PP");
    }
    print_roff(syntax->description);
    /* These are the notes of --help. The page has whole sections for those of `run`. */
    if (syntax->lists_settings) {
        puts("Its options are under \\fBOPTIONS\\fR.");
        return;
    }
    if (syntax->notes)
        print_roff(syntax->notes);
    for (const struct pf_flag *flag = syntax->flags; flag < syntax->flags + PF_MAX_OWN_FLAGS; flag++)
        if (flag->name && !flag->refusal)
            print_man_flag(flag);
}

static void print_options(bool man)
{
    struct pf_flag_list flags;
    pf_syntax_flags(&pf_run_syntax, &flags);
    for (const struct pf_flag *flag = flags.of; man && flag->name; flag++)
        print_man_flag(flag);
    for (size_t i = 0; !man && i < PF_OPTION_COUNT; i++)
        print_markdown(&pf_options[i]);
}

#define PRINT_COMMAND(name) print_man_command(&pf_##name##_syntax);

int main(int argc, char **argv)
{
    bool man = argc == 2 && strcmp(argv[1], "man") == 0, inside = false, done = false;
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        if (inside && strstr(line, "End of the generated part")) {
            fputs(man ? "" : "\n", stdout);
            inside = false;
            done = true;
        }
        if (!inside)
            fputs(line, stdout);
        if (strstr(line, "Generated from src/config/options.c")) {
            inside = true;
            print_options(man);
        } else if (strstr(line, "Generated from the subcommands")) {
            inside = true;
            PF_SUBCOMMANDS(PRINT_COMMAND)
        }
    }
    if (!done || inside)
        fputs("option_docs: the page lacks its marks\n", stderr);
    return !done || inside;
}
