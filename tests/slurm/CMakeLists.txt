pagefit_guest_test(slurm_tasks tasks.sh x86-slurm TIMEOUT 150)
