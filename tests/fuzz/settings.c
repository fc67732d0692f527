#include "fuzz/settings.h"

#include "fuzz/fuzz.h"
#include "job/machine_checks.h"

static void check_message(struct pf_reading *reading, enum pf_problem kind, const char *message)
{
    (void)reading, (void)kind;
    EXPECT(strlen(message) > 0);
}

static bool any_page_size(size_t size, struct pf_text *why)
{
    bool good = pf_is_power_of_two(size) && size >= 64 * PF_KIB;
    if (!good)
        pf_text_add(why, "there are no such pages");
    return good;
}

struct pf_reading settings_begin(struct pf_config *config, char *const *envp)
{
    static char *const nothing[] = {NULL};
    static struct pf_config_checks checks;
    checks = pf_machine_checks;
    checks.page_size = any_page_size;
    struct pf_reading reading = pf_reading_of(config, nothing, "app", &checks);
    reading.site_file = "";
    reading.on_problem = check_message;
    pf_reading_run(&reading);
    reading.envp = envp ? envp : nothing;
    return reading;
}

void settings_check(const struct pf_config *config)
{
    for (const struct pf_option *option = pf_options; option < pf_options + PF_OPTION_COUNT; option++) {
        char first[2 * PF_CONFIG_PATH_MAX], second[sizeof first], reason[400];
        struct pf_text printed = PF_TEXT(first), again = PF_TEXT(second), why = PF_TEXT(reason);
        option->type->format(config, &printed);
        if (option->type->is_path)
            continue;
        struct pf_config copy;
        struct pf_reading reading = settings_begin(&copy, NULL);
        copy = *config;
        EXPECT(printed.length && option->type->parse(&reading, pf_slice_of(first), &why));
        option->type->format(&copy, &again);
        EXPECT(strcmp(first, second) == 0);
    }
}
