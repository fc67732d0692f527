#include "cli/json_output.h"

#include "base/log.h"
#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *pf_json_object(const struct pf_json_member *members, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, members[i].key, members[i].value);
    return object;
}

json_t *pf_json_text(const char *text)
{
    char *copy = text && *text ? strdup(text) : NULL;
    if (!copy)
        return json_null();
    pf_report_make_printable(copy);
    json_t *value = json_string(copy);
    free(copy);
    return value;
}

json_t *pf_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void pf_json_add_speedup(json_t *object, struct pf_interval speedup, enum pf_verdict verdict)
{
    json_object_set_new(object, "speedup", pf_json_real(speedup.value));
    json_object_set_new(object, "speedup_low", pf_json_real(speedup.low));
    json_object_set_new(object, "speedup_high", pf_json_real(speedup.high));
    json_object_set_new(object, "verdict", json_string(pf_verdict_name(verdict)));
    json_object_set_new(object, "within_noise", json_boolean(verdict == PF_LEVEL || verdict == PF_UNDECIDED));
}

void pf_json_print(json_t *value)
{
    if (!value)
        pf_die("memory ran out while building the JSON output");
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(value);
}
