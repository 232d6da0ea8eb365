#!/bin/bash
# Checks the CUDA back end on a card, and times it beside PyTorch. Building needs only nvcc and a C
# compiler with OpenMP, and nothing is downloaded. Usage: tests/cuda/check.sh [FOLDER]
set -euo pipefail
cd "$(dirname "$0")/../.."
out=$(realpath -m "${1:-build-gpu}")
rm -rf "$out/objects" "$out"/*.log
mkdir -p "$out/objects"

compile() {
    local object=$out/objects/${1//\//_}.o
    case $1 in
    *.cu) nvcc -O2 -std=c++17 -arch=native -prec-div=false -prec-sqrt=false -lineinfo \
        -Xcompiler -fPIC -Isrc -Iinclude -c "$1" -o "$object" ;;
    src/compute/cuda/*) nvcc -O2 -Xcompiler -fPIC -Isrc -Iinclude -c "$1" -o "$object" ;;
    *) "${CC:-cc}" -O2 -fPIC -fopenmp -fno-math-errno -D_GNU_SOURCE -Isrc -Iinclude \
        -c "$1" -o "$object" ;;
    esac
}

build() {
    printf '%s\n' src/compute/cuda/*.{cu,c} src/{base,compute,compute/cpu,model,train}/*.c \
        tests/cuda/{main,operations,rig,training}.c bench/encoder.c |
        xargs -P "$(nproc)" -I{} bash -c 'compile {}'
    cd "$out/objects"
    nvcc -shared src_compute_cuda_*.o src_base_{error,memory}.c.o -lcublasLt -o ../libemotopic-cuda.so \
        -Xlinker -rpath="$(dirname "$(realpath "$(command -v nvcc)")")/../lib64"
    rm src_compute_cuda_*.o
    "${CC:-cc}" -fopenmp tests_*.o src_*.o -lm -ldl -o ../cuda_check
    "${CC:-cc}" -fopenmp bench_*.o src_*.o -lm -ldl -o ../bench_encoder
}

# Runs a check into NAME.log, and prints its failures and its last line.
run() {
    local log=$out/$1.log status=0
    shift
    OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive timeout 200 "$@" >"$log" 2>&1 || status=$?
    grep FAILED "$log" || true
    echo "$(basename "$log") (status $status, at $SECONDS s): $(tail -n 1 "$log")"
    return $status
}

# racecheck reports hazards inside cuBLAS's closed nvjet kernels, and faults when told to skip them.
# So it sees all kernels, and a hazard fails the check unless both accesses are nvjet's.
races() {
    set -o pipefail
    compute-sanitizer --tool racecheck --print-limit 0 "$out/cuda_check" operations | awk '
        { print }
        /access at nvjet_/ { theirs++; next }
        /access at|Sanitizer Error/ { others++ }
        END { printf "%d reports outside cuBLAS, %d inside\n", others, theirs; exit (others > 0) }'
}

check() {
    local sanitize=(compute-sanitizer --error-exitcode 1 --tool) jobs=() status=0
    (build)
    run agreement "$out/cuda_check" large & jobs+=($!)
    run memcheck-operations "${sanitize[@]}" memcheck "$out/cuda_check" operations & jobs+=($!)
    run memcheck-training "${sanitize[@]}" memcheck "$out/cuda_check" training & jobs+=($!)
    run racecheck bash -c races & jobs+=($!)
    for job in "${jobs[@]}"; do
        wait "$job" || status=1
    done
    return $status
}

export out
export -f compile races

# PyTorch compiles meanwhile, and nothing is timed until the checks have closed the pipe.
if python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))'; then
    check | python3 bench/gpu.py --after-input "$out/bench_encoder" 2>"$out/pytorch.log" ||
        { echo "FAILED: see the logs in $out" && exit 1; }
else
    check
    echo "PyTorch is not installed, so nothing was timed."
fi
