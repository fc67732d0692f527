#include "numa/mover.h"

#include "numa/library.h"
#include "os/vm.h"
#include "os/vmstat.h"

#include <errno.h>

/* A THP has up to 8192 base pages. move_pages stops at its first failure, so a call gets at most BATCH_MOVES
 * moves. */
enum { BATCH_PAGES = 16384, BATCH_MOVES = 64 };

struct batch {
    const struct pf_nodes *nodes;
    int to;
    size_t move_count, page_count;
    struct pf_move *moves[BATCH_MOVES];
    void *pages[BATCH_PAGES];
    int targets[BATCH_PAGES], status[BATCH_PAGES];
};

static bool is_hugetlb(struct pf_extent extent)
{
    return extent.backing.source == PF_SOURCE_HUGETLB;
}

/* move_pages finds a hugetlb page only by its first byte. Any other page may have been split into base pages.
 */
static size_t least_page(struct pf_extent extent)
{
    return is_hugetlb(extent) ? extent.backing.page_size : pf_os_base_page_size();
}

uint64_t pf_mover_probe(const struct pf_nodes *nodes, struct pf_extent extent, bool *all_there)
{
    enum { PROBES = 8 };
    size_t page = least_page(extent), pages = (extent.end - extent.start) / page,
           count = pf_min(pages, PROBES);
    void *addresses[PROBES];
    int status[PROBES];
    for (size_t i = 0; i < count; i++)
        addresses[i] = (void *)(extent.start + i * (pages - 1) / pf_max(count - 1, 1) * page);
    pf_libnuma_locate(count, addresses, status);
    uint64_t found = 0;
    *all_there = true;
    for (size_t i = 0; i < count; i++) {
        int node = pf_nodes_index(nodes, status[i]);
        found |= node == PF_NO_NODE ? 0 : (uint64_t)1 << node;
        *all_there &= node != PF_NO_NODE;
    }
    return found;
}

/* One address is passed for each THP, unless a probe shows that the cell consists of base pages. */
static size_t step_for(const struct batch *batch, const struct pf_move *move)
{
    if (move->extent.backing.source != PF_SOURCE_THP || move->by_base_pages)
        return least_page(move->extent);
    bool all_there;
    uint64_t found = pf_mover_probe(batch->nodes, move->extent, &all_there);
    bool may_be_whole = all_there && pf_is_power_of_two(found) && !(found >> batch->to & 1);
    return may_be_whole ? move->extent.backing.page_size : pf_os_base_page_size();
}

/* Adds the move's resident pages that are not yet on the target node to the batch. */
static void add(struct batch *batch, struct pf_move *move)
{
    void **pages = batch->pages + batch->page_count;
    size_t listed = 0;
    for (uintptr_t at = move->extent.start; at < move->extent.end;
         at = pf_align_down(at, move->step) + move->step)
        pages[listed++] = (void *)at;
    pf_libnuma_locate(listed, pages, batch->status);
    move->first = batch->page_count;
    move->count = 0;
    for (size_t i = 0; i < listed; i++)
        if (batch->status[i] >= 0 && batch->status[i] != batch->nodes->numbers[batch->to])
            pages[move->count++] = pages[i];
    batch->page_count += move->count;
    batch->moves[batch->move_count++] = move;
}

static void try_next_node(const struct pf_nodes *nodes, struct pf_move *move)
{
    move->full |= (uint64_t)1 << move->to;
    move->held_by = PF_HELD_ROOM;
    int next = pf_policy_fall_back(&nodes->distances, move->full, move->wanted, move->from);
    move->done = next == PF_NO_NODE;
    move->to = move->done ? move->to : next;
}

static void record_result(const struct batch *batch, struct pf_move *move, bool node_is_full)
{
    size_t arrived = 0, stayed = 0;
    for (const int *status = batch->status + move->first; status < batch->status + move->first + move->count;
         status++) {
        arrived += *status == batch->nodes->numbers[batch->to];
        stayed += *status >= 0 && *status != batch->nodes->numbers[batch->to];
    }
    bool all_there,
        rest_stayed = arrived && !stayed && move->step > least_page(move->extent) &&
                      pf_mover_probe(batch->nodes, move->extent, &all_there) != (uint64_t)1 << batch->to;
    move->pages += arrived;
    move->bytes += arrived * (rest_stayed ? least_page(move->extent) : move->step);
    if (rest_stayed) {
        move->by_base_pages = true;
    } else if (stayed && node_is_full) {
        try_next_node(batch->nodes, move);
    } else {
        move->done = true;
        move->arrived = !stayed;
        move->held_by = stayed ? PF_HELD_KERNEL : move->held_by;
    }
}

/* Where the target has memory but no free huge page, the kernel splits a THP and moves the pieces. */
static void collapse_again(const struct pf_move *move)
{
    size_t page = pf_page_sizes()->pmd;
    if (move->arrived && move->step == page && !is_hugetlb(move->extent))
        pf_vm_collapse((void *)pf_align_down(move->extent.start, page), page);
}

/* move_pages leaves the status array incomplete after a failure, so a second call queries where the pages
 * are. */
static void send(struct batch *batch)
{
    bool node_is_full = false, has_split = false;
    for (size_t i = 0; i < batch->page_count; i++)
        batch->targets[i] = batch->nodes->numbers[batch->to];
    if (batch->page_count) {
        uint64_t splits = pf_os_vmstat("thp_migration_split");
        node_is_full = pf_libnuma()->move_pages(0, batch->page_count, batch->pages, batch->targets,
                                                batch->status, MPOL_MF_MOVE) < 0 &&
                       (errno == ENOMEM || errno == EACCES || errno == ENODEV);
        has_split = pf_os_vmstat("thp_migration_split") != splits;
        pf_libnuma_locate(batch->page_count, batch->pages, batch->status);
    }
    for (size_t i = 0; i < batch->move_count; i++) {
        record_result(batch, batch->moves[i], node_is_full);
        if (has_split)
            collapse_again(batch->moves[i]);
    }
    batch->move_count = batch->page_count = 0;
}

/* Carries out the moves to `batch->to`, and returns whether there were any. hugetlb pages come from the
 * node's pool or are allocated on demand, so they are tried without checking free memory. */
static bool send_all(struct batch *batch, struct pf_move *moves, size_t count)
{
    bool any = false;
    size_t room = 0;
    for (struct pf_move *move = moves; move < moves + count; move++) {
        if (move->done || move->to != batch->to)
            continue;
        room = any ? room : pf_nodes_room(batch->nodes, batch->to);
        any = true;
        size_t size = move->extent.end - move->extent.start, needed = is_hugetlb(move->extent) ? 0 : size;
        if (needed > room) {
            try_next_node(batch->nodes, move);
            continue;
        }
        room -= needed;
        move->step = step_for(batch, move);
        if (batch->move_count == BATCH_MOVES || batch->page_count + size / move->step + 2 > BATCH_PAGES)
            send(batch);
        add(batch, move);
    }
    send(batch);
    return any;
}

bool pf_mover_run(const struct pf_nodes *nodes, struct pf_move *moves, size_t count)
{
    struct batch *batch = pf_vm_map_table(sizeof *batch);
    if (!batch)
        return false;
    batch->nodes = nodes;
    for (size_t i = 0; i < count; i++)
        moves[i].wanted = moves[i].to;
    for (bool any = true; any;) {
        any = false;
        for (batch->to = 0; batch->to < nodes->distances.count; batch->to++)
            any |= send_all(batch, moves, count);
    }
    pf_vm_unmap(batch, sizeof *batch);
    return true;
}
