#!/usr/bin/env bash
# sbatch --array=0-31 docker/render.sbatch synthrender.sif /scratch/torsos synhuman [OPTIONS]
#
# The array must count from 0 without gaps. To finish a set, submit it again, with an array of any size.
#SBATCH --job-name=synthrender
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1500M
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail

image=$1 output=$2
shift 2
mkdir -p "$output"
exec apptainer run --cleanenv --bind "$output:/data" ${SLURM_JOB_GPUS:+--nv} "$image" render "$@" \
  -o /data --workers "$SLURM_CPUS_PER_TASK" --part "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
