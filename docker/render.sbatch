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

refuse() {
  echo "Error: $1" >&2
  exit 2
}
part=${SLURM_ARRAY_TASK_ID:-0} parts=${SLURM_ARRAY_TASK_COUNT:-1}
((${SLURM_ARRAY_TASK_MAX:-0} == parts - 1)) || refuse "the array must count from 0 without gaps, as --array=0-31 does"
for argument; do
  case $argument in
    -o* | --output | --output=* | --part | --part=*) refuse "this script sets $argument itself" ;;
  esac
done

# --cleanenv would drop these, which say how many cores, how much memory and which GPUs are this job's.
for name in SLURM_{CPUS,GPUS}_ON_NODE SLURM_MEM_PER_{NODE,CPU,GPU} {CUDA,HIP,ROCR}_VISIBLE_DEVICES CUDA_DEVICE_ORDER \
  GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK ONEAPI_DEVICE_SELECTOR CYCLES_CONCURRENT_STATES_FACTOR; do
  if [[ ${!name+set} ]]; then export "APPTAINERENV_$name=${!name}"; fi
done

mkdir -p "$output"
exec apptainer run --cleanenv --bind "$output:/data" ${SLURM_JOB_GPUS:+--nv} "$image" render "$@" \
  -o /data --part "$part/$parts"
