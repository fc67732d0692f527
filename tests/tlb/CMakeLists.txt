set(cli ${PROJECT_SOURCE_DIR}/src/cli)
pagefit_unit_test(tlb_knees knees_test.c ${cli}/tlb/knees.c ${cli}/measure/stats.c)
target_link_libraries(tlb_knees PRIVATE m)
pagefit_unit_test(tlb_plot plot_test.c ${cli}/tlb/plot.c)
target_link_libraries(tlb_plot PRIVATE m)
pagefit_unit_test(tlb_cpuid cpuid_test.c ${cli}/tlb/cpuid.c)

pagefit_script_test(tlb_command command.sh)
pagefit_guest_test(tlb_sizes sizes.sh GUESTS x86-mthp ALSO ppc64le)
