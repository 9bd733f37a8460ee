"""Running the steps of recipes: here or as Slurm jobs, timed, and in shards."""
