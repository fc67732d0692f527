/* An interrupt is taken when the oldest instruction retires, so a sample usually lands just after the slow
 * access (skid). The preceding instructions are emulated backwards, to recover the registers that they used.
 * The following ones are emulated forwards for one loop iteration, to find each access's stride: those with
 * large strides miss the TLB. */
#include "sample/operands.h"

#include "sample/registers.h"

enum {
    BEHIND = 10,
    AHEAD = 48,
    SURELY_RUN = 12,
    SKID = 6,
    LONGEST_STRIDE_THAT_HITS = 256,
    LARGEST_FRAME = 1 << 16
};

/* The instructions that the thread probably executes around the sample, which is at insns[here]. */
struct path {
    size_t here, count;
    struct pf_step steps[BEHIND + AHEAD];
    struct pf_value addresses[BEHIND + AHEAD][2];
};

/* Static branch prediction: backward branches are taken, forward ones are not. */
static size_t follow(struct pf_code *code, uint64_t pc, struct pf_step *out)
{
    size_t count = 0;
    while (count < AHEAD && pf_code_step(code, pc, &out[count])) {
        const struct pf_step *step = &out[count++];
        if (step->flow == PF_FLOW_LEAVES)
            break;
        bool taken = step->flow == PF_FLOW_JUMP || (step->flow == PF_FLOW_BRANCH && step->target <= pc);
        pc = taken ? step->target : pc + step->length;
    }
    return count;
}

/* Finds the instructions before `pc`, nearest first, and returns their number. In a short loop they are the
 * ones ahead. */
static size_t retrace(struct pf_code *code, const struct pf_step *ahead, size_t ahead_count, uint64_t pc,
                      struct pf_step *out)
{
    size_t count = 0;
    for (size_t turn = 1; turn < ahead_count; turn++) {
        if (ahead[turn].pc != pc)
            continue;
        for (; count < pf_min(turn, BEHIND); count++)
            out[count] = ahead[turn - 1 - count];
        return count;
    }
    size_t found = pf_code_steps_before(code, pc, out, BEHIND);
    while (count < found && (out[count].flow == PF_FLOW_ON || out[count].flow == PF_FLOW_BRANCH))
        count++;
    return count;
}

static void trace(struct pf_code *code, uint64_t pc, struct path *path)
{
    struct pf_step ahead[AHEAD], behind[BEHIND];
    pf_code_look_at(code, pc);
    size_t ahead_count = follow(code, pc, ahead);
    path->here = retrace(code, ahead, ahead_count, pc, behind);
    path->count = 0;
    for (size_t i = path->here; i-- > 0;)
        path->steps[path->count++] = behind[i];
    for (size_t i = 0; i < ahead_count; i++)
        path->steps[path->count++] = ahead[i];
}

/* Reloads a pointer from a local or global variable. That gives its current value, up to 50 ms after the
 * sample. */
static void reload(struct pf_registers *now, const struct pf_step *step, struct pf_value address,
                   uint64_t stack)
{
    uint64_t word;
    bool is_variable =
        address.bits - stack + LARGEST_FRAME < 2 * LARGEST_FRAME || step->accesses[0].base == PF_NO_REGISTER;
    if (step->pointer_to >= 0 && address.certainty == PF_EXACT && is_variable &&
        pf_read_safely(&word, address.bits, sizeof word))
        now->of[step->pointer_to] = (struct pf_value){word, PF_NEAR};
}

/* Running forwards again recovers registers that were computed and then overwritten. */
static void compute_addresses(struct path *path, const uint64_t *values, const struct pf_isa *isa,
                              bool reloading)
{
    struct pf_registers before[BEHIND + 1], now = {0};
    for (size_t i = 0; i < isa->register_count; i++)
        now.of[i] = (struct pf_value){values[i], PF_EXACT};
    before[path->here] = now;
    for (size_t i = path->here; i-- > 0;) {
        pf_registers_undo(&now, &path->steps[i]);
        before[i] = now;
    }
    for (size_t i = 0; i < path->count; i++) {
        const struct pf_step *step = &path->steps[i];
        if (i <= path->here) {
            pf_registers_merge(&before[i], &now);
            now = before[i];
        }
        for (size_t access = 0; access < 2; access++)
            path->addresses[i][access] = access < step->access_count
                                             ? pf_registers_sum(&now, &step->accesses[access])
                                             : (struct pf_value){0};
        pf_registers_run(&now, step);
        if (reloading && i < path->here)
            reload(&now, step, path->addresses[i][0], values[isa->stack_pointer]);
    }
}

static void list_step(const struct path *path, size_t place, int stack_pointer, struct pf_sample *sample)
{
    for (size_t access = 0; access < path->steps[place].access_count; access++) {
        struct pf_value address = path->addresses[place][access];
        bool wanted =
            address.certainty == PF_EXACT && path->steps[place].accesses[access].base != stack_pointer;
        for (size_t i = 0; i < sample->address_count; i++)
            wanted &= sample->addresses[i] / 64 != address.bits / 64;
        if (wanted && address.bits && sample->address_count < PF_SAMPLE_MAX_ADDRESSES)
            sample->addresses[sample->address_count++] = address.bits;
    }
}

static void list_addresses(const struct path *path, int stack_pointer, struct pf_sample *sample)
{
    for (size_t distance = 0; distance < SURELY_RUN; distance++) {
        if (distance < path->here)
            list_step(path, path->here - 1 - distance, stack_pointer, sample);
        if (path->here + distance < path->count)
            list_step(path, path->here + distance, stack_pointer, sample);
    }
}

/* The same access in the next loop iteration, or NULL. */
static const struct pf_value *next_iteration(const struct path *path, size_t place)
{
    for (size_t i = place + 1; i < path->count; i++)
        if (path->steps[i].pc == path->steps[place].pc)
            return &path->addresses[i][0];
    return NULL;
}

/* A loop body that is too long to follow is usually unrolled, so the next access with the same registers
 * counts as the next iteration. */
static const struct pf_value *next_unrolled(const struct path *path, size_t place)
{
    const struct pf_sum *sum = &path->steps[place].accesses[0];
    for (size_t i = place + 1; i < path->count; i++) {
        const struct pf_step *step = &path->steps[i];
        if (step->access_count && step->accesses[0].base == sum->base &&
            step->accesses[0].index == sum->index && path->addresses[i][0].certainty == PF_EXACT &&
            path->addresses[i][0].bits != path->addresses[place][0].bits)
            return &path->addresses[i][0];
    }
    return NULL;
}

/* An access to a fixed address, such as a stack slot or a polled flag, always hits in the TLB. */
enum pattern { FIXED, SEQUENTIAL, SCATTERED };

static enum pattern pattern_of(const struct path *path, size_t place, int stack_pointer)
{
    const struct pf_step *step = &path->steps[place];
    if (!step->access_count)
        return FIXED;
    const struct pf_sum *sum = &step->accesses[0];
    if (sum->index == PF_NO_REGISTER && (sum->base < 0 || sum->base == stack_pointer))
        return FIXED;
    const struct pf_value *now = &path->addresses[place][0], *next = next_iteration(path, place);
    if (now->certainty != PF_EXACT || (next && next->certainty != PF_EXACT))
        return SCATTERED;
    if (!next && !(next = next_unrolled(path, place)))
        return SEQUENTIAL;
    uint64_t stride = next->bits > now->bits ? next->bits - now->bits : now->bits - next->bits;
    return stride > LONGEST_STRIDE_THAT_HITS ? SCATTERED : stride ? SEQUENTIAL : FIXED;
}

/* Picks the access with the worst pattern. Ties go to the nearest before the sample; the sampled instruction
 * itself comes last. */
static void find_slow_access(const struct path *path, int stack_pointer, struct pf_sample *sample)
{
    bool decoded = path->here < path->count, in_string = decoded && path->steps[path->here].repeats;
    size_t behind = in_string ? 0 : pf_min(path->here, SKID), slowest = 0;
    enum pattern worst = FIXED;
    for (size_t i = 0; i < behind + decoded; i++) {
        size_t place = i < behind ? path->here - 1 - i : path->here;
        enum pattern pattern = pattern_of(path, place, stack_pointer);
        if (pattern > worst) {
            worst = pattern;
            slowest = place;
        }
    }
    if (worst == FIXED)
        return;
    /* A load that overwrote its own pointer, as in a walk along a list, has fetched the next address. */
    const struct pf_value *address = &path->addresses[slowest][0], *next = next_iteration(path, slowest);
    sample->access_pc = path->steps[slowest].pc;
    sample->data_address = next && next->certainty > address->certainty ? next->bits : address->bits;
}

void pf_operands_find(struct pf_code *code, const uint64_t *registers, struct pf_sample *sample)
{
    static struct path path;
    const struct pf_isa *isa = pf_code_isa(code);
    trace(code, sample->pc, &path);
    compute_addresses(&path, registers, isa, false);
    list_addresses(&path, isa->stack_pointer, sample);
    find_slow_access(&path, isa->stack_pointer, sample);
    /* Unoptimised code fetches each pointer from its variable, and overwrites it with what it points at. */
    if (sample->access_pc && !sample->data_address) {
        compute_addresses(&path, registers, isa, true);
        find_slow_access(&path, isa->stack_pointer, sample);
    }
}
