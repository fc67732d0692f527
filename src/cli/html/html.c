#include "cli/html/html.h"

#include "cli/allocate.h"
#include "cli/html/style.h"
#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void put_escaped(FILE *out, const char *text)
{
    char *copy = pf_need(strdup(text));
    pf_report_make_printable(copy);
    for (const char *c = copy; *c; c++) {
        if (strchr("<>&\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            putc(*c, out);
    }
    free(copy);
}

void pf_html(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            putc(*at, out);
            continue;
        }
        at += strcspn(at, "sduf");
        if (*at == 's')
            put_escaped(out, va_arg(arguments, const char *));
        else if (*at == 'd')
            fprintf(out, "%d", va_arg(arguments, int));
        else if (*at == 'u')
            fprintf(out, "%zu", va_arg(arguments, size_t));
        else
            fprintf(out, "%.2f", va_arg(arguments, double));
    }
    va_end(arguments);
}

void pf_html_begin(FILE *out, const char *kind, const char *name, const char *facts)
{
    pf_html(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>%s: pagefit %s</title>\n<style>\n",
            name, kind);
    fputs(pf_html_style, out);
    pf_html(out,
            "</style>\n</head>\n<body>\n<header><p class=\"kind\">pagefit %s</p><h1>%s</h1><p "
            "class=\"soft\">%s</p></header>\n",
            kind, name, facts);
}

void pf_html_end(FILE *out)
{
    pf_html(out, "<footer class=\"soft\">Made by pagefit " PF_VERSION
                 ". A dash is a figure that was not measured.</footer>\n</body>\n</html>\n");
}

void pf_html_section(FILE *out, const char *title, const char *caption)
{
    pf_html(out, "<section><h2>%s</h2><p class=\"soft\">%s</p>\n", title, caption);
}

void pf_html_section_end(FILE *out)
{
    pf_html(out, "</section>\n");
}

void pf_html_tile(FILE *out, const char *label, const char *value, const char *detail)
{
    pf_html(out, "<div><span class=\"soft\">%s</span><b>%s</b><span class=\"soft\">%s</span></div>\n", label,
            value, detail);
}

void pf_html_bar(FILE *out, const struct pf_bar *bar)
{
    pf_html(out, "<td class=\"chart\"><svg class=\"bar\" aria-hidden=\"true\">");
    double left = 0;
    for (size_t i = 0; i < bar->count && bar->whole > 0; i++) {
        double width = fmin(100 * bar->parts[i].amount / bar->whole, 100 - left);
        if (width > 0)
            pf_html(out, "<rect class=\"s%d\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>",
                    bar->parts[i].shade, left, width);
        left += width;
    }
    pf_html(out, "</svg></td>");
}

void pf_html_key(FILE *out, int shade, const char *words)
{
    pf_html(out, "<span class=\"key\"><i class=\"s%d\"></i>%s</span> ", shade, words);
}
