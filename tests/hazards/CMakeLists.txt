pagefit_test_program(hazards_manners manners.c)
# Lazy binding alone would overflow the small stack of one case.
target_link_options(hazards_manners PRIVATE LINKER:-z,now)
pagefit_test_program(hazards_exchanges exchanges.c)

add_library(hazards_waiting SHARED waiting_library.c)
target_link_libraries(hazards_waiting PRIVATE test_support Threads::Threads)
add_library(hazards_text SHARED text_library.c)

pagefit_unit_test(hazards_registry_lock registry_lock_test.c)
pagefit_script_test(hazards_manners manners_test.sh)
pagefit_guest_test(hazards_exchanges exchanges_guest.sh GUESTS x86)
