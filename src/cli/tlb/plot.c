/* The TLB's part of a read against the pages touched, in plain characters. Both axes are logarithmic, since
 * the two levels differ tenfold in cost. */
#include "cli/tlb/curves.h"

#include "cli/tlb/pages.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    COLUMNS_PER_DOUBLING = 6,
    WIDTH = 14 * COLUMNS_PER_DOUBLING + 1,
    ROWS_PER_DOUBLING = 2,
    MOST_ROWS = 25
};
_Static_assert(PF_TLB_MOST_PAGES == 1 << (WIDTH - 1) / COLUMNS_PER_DOUBLING, "the axis ends with the curves");

/* Row 0 is for no cost, and row 1 for 1 ns. */
static int row_of(double ns)
{
    return ns < 0.7 ? 0 : (int)fmin(MOST_ROWS - 1, fmax(1, 1 + round(ROWS_PER_DOUBLING * log2(ns))));
}

static int column_of(size_t pages)
{
    return (int)round(COLUMNS_PER_DOUBLING * log2((double)pages));
}

static void print_axis(void)
{
    char labels[WIDTH + 8];
    struct pf_text text = PF_TEXT(labels);
    printf("%7s", "+");
    for (int column = 0; column < WIDTH; column++)
        putchar(column % (2 * COLUMNS_PER_DOUBLING) ? '-' : '+');
    for (size_t pages = 1; pages <= PF_TLB_MOST_PAGES; pages *= 4)
        pf_text_add(&text, "%*s%zu", column_of(pages) - (int)text.length, "", pages);
    printf("\n%7s%s pages\n\n", "", labels);
}

static void plot(const struct pf_tlb_size *size, int top)
{
    char grid[MOST_ROWS][WIDTH];
    memset(grid, ' ', sizeof grid);
    for (size_t i = 0; i < size->levels.count; i++)
        for (int row = 0; row <= top; row++)
            grid[row][column_of(size->levels.of[i].entries)] = ':';
    for (size_t i = 0; i < size->point_count; i++)
        grid[row_of(size->points[i].cost_ns)][column_of(size->points[i].pages)] = '*';
    printf("%s pages: what the TLB adds to a read, in ns\n", pf_size_word(size->page_size).text);
    for (int row = top; row >= 0; row--) {
        int length = WIDTH;
        while (length && grid[row][length - 1] == ' ')
            length--;
        if (row && (row - 1) % ROWS_PER_DOUBLING)
            printf("      |%.*s\n", length, grid[row]);
        else
            printf("%5d |%.*s\n", row ? 1 << (row - 1) / ROWS_PER_DOUBLING : 0, length, grid[row]);
    }
    print_axis();
}

/* All plots have one scale. */
void pf_tlb_plot(const struct pf_tlb *tlb)
{
    const struct pf_tlb_size *end = tlb->sizes + tlb->size_count;
    int top = 1 + ROWS_PER_DOUBLING;
    for (const struct pf_tlb_size *size = tlb->sizes; size < end; size++)
        for (size_t i = 0; i < size->point_count; i++)
            top = (int)fmax(top, row_of(size->points[i].cost_ns));
    for (const struct pf_tlb_size *size = tlb->sizes; size < end; size++)
        if (size->point_count)
            plot(size, top);
}
