#include "cli/report/files.h"

#include "cli/allocate.h"
#include "cli/report/decode.h"
#include "cli/report/load.h"
#include "report/fields.h"
#include "report/words.h"

#include <string.h>

static bool check_format(const json_t *json, const char *path)
{
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    if (format > PF_REPORT_FORMAT)
        pf_error("%s has report format %" JSON_INTEGER_FORMAT ", and this pagefit reads format %d. "
                 "Open it with a newer pagefit.",
                 path, format, PF_REPORT_FORMAT);
    else if (format != PF_REPORT_FORMAT)
        pf_error("%s is no pagefit report, since it lacks \"format\": %d. "
                 "To make one: pagefit run --report FILE PROGRAM",
                 path, PF_REPORT_FORMAT);
    return format == PF_REPORT_FORMAT;
}

static bool visit_report(json_t *json, const char *path, pf_saved_visitor *visit, void *context)
{
    char words[200], file[256];
    struct pf_text problem = PF_TEXT(words);
    struct pf_report *report = pf_allocate(1, sizeof *report);
    const char *first_file = json_string_value(json_object_get(json, "file"));
    pf_format(file, sizeof file, "%s", first_file ? first_file : path);
    pf_report_make_printable(file);
    json_object_del(json, "file");
    if (pf_decode(pf_report_fields, json, report, &problem))
        visit(&(struct pf_saved){file, json, report}, context);
    else
        pf_error("%s is damaged, or no report of a run: %s", path, words);
    free(report);
    return !problem.length;
}

static bool visit_tuning(json_t *json, const char *path, pf_saved_visitor *visit, void *context)
{
    bool good = json_array_size(json_object_get(json, "settings")) &&
                json_is_string(json_object_get(json, "conclusion"));
    if (good)
        visit(&(struct pf_saved){path, json, NULL}, context);
    else
        pf_error("%s is a damaged tuning: it lacks \"settings\" or \"conclusion\"", path);
    return good;
}

bool pf_saved_read(const char *path, pf_saved_visitor *visit, void *context)
{
    json_t *json = pf_saved_load(path);
    bool good = json && check_format(json, path);
    const json_t *parts = json_object_get(json, "reports");
    const char *kind = json_string_value(json_object_get(json, "kind"));
    if (good && kind && strcmp(kind, "tuning") == 0)
        good = visit_tuning(json, path, visit, context);
    else if (good && !json_array_size(parts))
        good = visit_report(json, path, visit, context);
    for (size_t i = 0; good && i < json_array_size(parts); i++)
        good = visit_report(json_array_get(parts, i), path, visit, context);
    json_decref(json);
    return good;
}
