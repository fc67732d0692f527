#include "config/rank.h"

#include "base/parse.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* The value, or -1 if the slice is not a number that fits an int. */
static int number_in(struct pf_slice slice)
{
    uint64_t value = 0;
    return pf_parse_uint(slice, &value) == 0 && value <= INT_MAX ? (int)value : -1;
}

static int number(char *const *envp, const char *name)
{
    return name ? number_in(pf_slice_of(pf_env_get(envp, name))) : -1;
}

/* Slurm abbreviates: "2(x3),1" is two tasks on each of three nodes, and one on the fourth. */
static int tasks_on_node(const char *counts, int node)
{
    struct pf_slice rest = pf_slice_of(counts);
    for (struct pf_slice group, tasks, nodes; node >= 0 && pf_slice_split(&rest, ",", &group);) {
        pf_slice_split(&group, "(", &tasks);
        int repeats = 1;
        if (pf_slice_split(&group, "x", &nodes))
            repeats = pf_slice_split(&group, ")", &nodes) ? number_in(nodes) : -1;
        if (repeats < 0)
            return -1;
        if (node < repeats)
            return number_in(tasks);
        node -= repeats;
    }
    return -1;
}

/* Here -1 stands for what the launcher does not say. */
struct found {
    int rank, size, local_rank, local_size;
};

/* The innermost first: a launcher's ranks inherit the variables of the allocation that it runs in. Each of
 * these counts only with its local rank, since srun and others imitate the rest of PMI's variables. */
static const struct launcher {
    const char *rank, *size, *local_rank, *local_size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"}, /* Hydra, of MPICH and Intel MPI */
    {"PMI_ID", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},   /* with -pmi-port */
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", NULL},
    {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"},
};

/* For when neither they nor Slurm have spoken. */
static const struct launcher partial_launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL, NULL},
    {"PMI_RANK", "PMI_SIZE", "PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
    {"PALS_RANKID", NULL, NULL, NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL, NULL},
    {"PMIX_RANK", NULL, NULL, NULL},
    {"ALPS_APP_PE", NULL, NULL, NULL},
};

bool pf_rank_is_variable(const char *entry)
{
    static const char *const prefixes[] = {
        "OMPI_COMM_WORLD_", "MV2_COMM_WORLD_", "PMI_",        "MPI_LOCAL", "FLUX_", "PALS_",
        "JSM_NAMESPACE_",   "PMIX_RANK",       "ALPS_APP_PE", "SLURM_"};
    for (size_t i = 0; i < PF_COUNT(prefixes); i++)
        if (entry[0] == prefixes[i][0] && strncmp(entry, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Flux does not count a node's tasks, but deals them out evenly. */
static int flux_tasks_on_node(char *const *envp, int size)
{
    int nodes = number(envp, "FLUX_JOB_NNODES");
    return nodes > 0 && size > 0 ? (size - 1) / nodes + 1 : -1;
}

static struct found from_launcher(char *const *envp, const struct launcher *launcher)
{
    struct found found = {number(envp, launcher->rank), -1, -1, -1};
    if (found.rank < 0)
        return found;
    found.size = number(envp, launcher->size);
    found.local_rank = number(envp, launcher->local_rank);
    found.local_size = launcher->local_rank && !launcher->local_size ? flux_tasks_on_node(envp, found.size)
                                                                     : number(envp, launcher->local_size);
    return found;
}

/* A batch script has SLURM_PROCID and SLURM_NTASKS too, but only srun starts a step. The shell of salloc has
 * a reserved step number, beyond INT_MAX. */
static bool in_slurm_step(char *const *envp)
{
    const char *step = pf_env_get(envp, "SLURM_STEP_ID");
    if (!step)
        step = pf_env_get(envp, "SLURM_STEPID");
    if (step)
        return number_in(pf_slice_of(step)) >= 0;
    return pf_env_get(envp, "SLURM_STEP_NUM_TASKS") || pf_env_get(envp, "SLURM_STEP_TASKS_PER_NODE");
}

/* Under `srun -n 16 --pty bash`, the other fifteen shells read no input and end, so what is typed runs alone.
 * The tasks of an srun that is typed there inherit the variable, but get no terminal. */
static bool in_slurm_shell(char *const *envp)
{
    int task = number(envp, "SLURM_TASK_PID");
    if (!pf_env_get(envp, "SLURM_PTY_PORT") || number(envp, "SLURM_PROCID") != 0 || task == getpid())
        return false;
    char path[32], input[sizeof "/dev/pts/" - 1];
    pf_format(path, sizeof path, "/proc/%d/fd/0", task);
    ssize_t length = readlink(path, input, sizeof input);
    return length < 0 || (length == sizeof input && memcmp(input, "/dev/pts/", sizeof input) == 0);
}

static struct found from_slurm(char *const *envp)
{
    if (!in_slurm_step(envp))
        return (struct found){-1, -1, -1, -1};
    int size = number(envp, "SLURM_STEP_NUM_TASKS"), node = number(envp, "SLURM_NODEID");
    const char *counts = pf_env_get(envp, "SLURM_STEP_TASKS_PER_NODE");
    return (struct found){
        number(envp, "SLURM_PROCID"), size < 0 ? number(envp, "SLURM_NTASKS") : size,
        number(envp, "SLURM_LOCALID"),
        tasks_on_node(counts ? counts : pf_env_get(envp, "SLURM_TASKS_PER_NODE"), node < 0 ? 0 : node)};
}

static struct found find(char *const *envp)
{
    struct found found;
    for (size_t i = 0; i < PF_COUNT(launchers); i++)
        if ((found = from_launcher(envp, &launchers[i])).local_rank >= 0)
            return found;
    if (in_slurm_shell(envp))
        return (struct found){-1, -1, -1, -1};
    found = from_slurm(envp);
    for (size_t i = 0; i < PF_COUNT(partial_launchers) && found.rank < 0; i++)
        found = from_launcher(envp, &partial_launchers[i]);
    return found;
}

void pf_rank_read(char *const *envp, struct pf_rank *out)
{
    *out = (struct pf_rank){.rank = -1, .local_size = 1};
    char *const *entry = envp;
    while (entry && *entry && !pf_rank_is_variable(*entry))
        entry++;
    struct found found = find(entry);
    if (found.rank < 0)
        return;
    out->rank = found.rank;
    if (found.size > found.rank)
        out->size = found.size;
    if (found.local_rank >= 0 && found.local_size > found.local_rank) {
        out->local_rank = found.local_rank;
        out->local_size = found.local_size;
    } else {
        out->has_unknown_peers = out->size != 1;
    }
}
