pagefit_unit_test(job_rows rows_test.c)

pagefit_test_program(job_worker worker.c)
target_link_libraries(job_worker PRIVATE OpenMP::OpenMP_C)
pagefit_script_test(job_endings endings.sh)
pagefit_script_test(job_partial partial.sh)
pagefit_script_test(job_processes processes.sh)
pagefit_script_test(job_watch watch.sh)
pagefit_guest_test(job_guest guest.sh GUESTS x86 arm64 ALSO x86-old ppc64le)
