set(cli ${PROJECT_SOURCE_DIR}/src/cli)
pagefit_unit_test(doctor_gaps gaps_test.c ${cli}/doctor/gaps.c ${cli}/doctor/settings.c ${cli}/pool/state.c
                  ${cli}/shell_word.c)
target_link_libraries(doctor_gaps PRIVATE fake_root)
pagefit_unit_test(doctor_fit fit_test.c)

add_library(doctor_solver SHARED solver.c)
target_link_libraries(doctor_solver PRIVATE OpenMP::OpenMP_C)

pagefit_test_program(doctor_patient patient.c)
pagefit_test_program(doctor_patient_fixed patient.c)
pagefit_test_program(doctor_patient_malloc patient.c own_malloc.c)
target_compile_options(doctor_patient PRIVATE -fPIE)
target_link_options(doctor_patient PRIVATE -pie)
target_link_options(doctor_patient_fixed PRIVATE -no-pie)
foreach(patient doctor_patient doctor_patient_fixed doctor_patient_malloc)
  target_link_libraries(${patient} PRIVATE doctor_solver)
endforeach()

pagefit_script_test(doctor_machine machine.sh)
pagefit_script_test(doctor_program program.sh)
pagefit_guest_test(doctor_fixes fixes.sh GUESTS x86 ALSO x86-mthp ppc64le)
