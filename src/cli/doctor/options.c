#include "cli/doctor/options.h"

#include "cli/json_output.h"
#include "cli/settings.h"
#include "config/sources.h"

#include <stdio.h>
#include <unistd.h>

static void keep_problem(void *problems, const char *message)
{
    json_array_append_new(problems, pf_json_text(message));
}

static void add_file(json_t *files, const char *kind, const char *path)
{
    json_array_append_new(files, json_pack("{ss so sb}", "kind", kind, "path", pf_json_text(path), "exists",
                                           access(path, F_OK) == 0));
}

json_t *pf_doctor_options(const char *program)
{
    static struct pf_settings settings;
    json_t *values = json_object(), *files = json_array(), *problems = json_array();
    settings.on_problem = keep_problem;
    settings.context = problems;
    pf_settings_load(&settings, (char *[]){(char *)program, NULL});
    for (size_t id = 0; id < PF_OPTION_COUNT; id++) {
        const char *origin = settings.origins[id].text;
        json_object_set_new(values, pf_options[id].name,
                            json_pack("{so so}", "value",
                                      pf_json_text(pf_settings_value(&settings.config, id).text), "from",
                                      pf_json_text(*origin ? origin : "default")));
    }
    struct pf_reading reading = pf_reading_of(NULL, environ, NULL, NULL);
    char path[PF_CONFIG_PATH_MAX];
    if (pf_user_path(&reading, PF_USER_FILE, path))
        add_file(files, "user", path);
    add_file(files, "site", reading.site_file);
    return json_pack("{so so so}", "values", values, "files", files, "problems", problems);
}

static const char *member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void pf_doctor_print_options(json_t *options)
{
    puts("\nSettings, and where each comes from");
    const char *name;
    size_t i;
    json_t *item;
    json_object_foreach (json_object_get(options, "values"), name, item)
        printf("  %-13s %-16s %s\n", name, member(item, "value"), member(item, "from"));
    json_array_foreach (json_object_get(options, "files"), i, item)
        printf("  %s file     %s%s\n", member(item, "kind"), member(item, "path"),
               json_is_true(json_object_get(item, "exists")) ? "" : " (absent)");
    json_array_foreach (json_object_get(options, "problems"), i, item)
        printf("  %-13s %s\n", "problem", json_string_value(item));
}
