/* The steps of the table in runtime.c that turn settings into a component's own calls. */
#pragma once

void pf_start_os(char **envp);
void pf_start_pages(void);
void pf_start_heap(void);
void pf_start_results(void);
void pf_start_image(void);
void pf_start_stack(void);
void pf_watch_stack(void);
void pf_start_bind(void);
void pf_start_counters(void);

void pf_open_mounts(void);
void pf_scan_image_before_main(void);
void pf_prepare_profiler(void);
void pf_start_numa(void);
void pf_map_reserve(void);
void pf_count_application(void);
void pf_count_child(void);
void pf_prepare_for_any_end(void);

/* These steps also run later: when a library arrives, and before a thread that will run `routine` is made. */
void pf_scan_image(void);
void pf_start_late_steps(const void *routine);
