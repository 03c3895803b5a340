#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Usage: check-as-user.sh ALGPROF
# What check.sh does in the bare system, in a directory that has the programs that it built.
set -Eeuo pipefail
trap 'echo "check: line $LINENO failed: $BASH_COMMAND" >&2; tail -n 3 ./*.log >&2' ERR
algprof=$1

# profile DIRECTORY OPTION...; the job's output must be what it is without algprof.
profile() {
    "$algprof" run -o "$@" 2>"$1.log" | cmp - expected
    if grep -i 'error\|warning' "$1.log"; then return 1; fi
}

cost_of_fit_tracks() {
    "$algprof" report --by function --csv "$1" | grep ^fit_tracks, | cut -d, -f1-4
}

# This comes before `algprof env`, which `run` must not need, and gives the job no search path.
"$algprof" run -o plain -- env 2>plain.log >variables
if grep '^LD_LIBRARY_PATH=.*algprof' variables; then false; fi

XDG_CACHE_HOME=$(mktemp -d)
lines=$(XDG_CACHE_HOME=$XDG_CACHE_HOME "$algprof" env)
eval "$lines"
if [[ ${LD_LIBRARY_PATH-} ]]; then
    test -z "$(find "$LD_LIBRARY_PATH/" -maxdepth 1 -name '*.so*' ! -name 'libalgprof*')"
fi
./tracker >expected
cmake/job

for mode in yes no; do
    profile $mode --fast-forward=$mode -s 'ProfiledAlgs=TrackFinder, .*Fitter' -- ./tracker
    grep -qP "^fast-forward\t$mode" $mode/journal.*
    "$algprof" report --csv $mode | cut -d, -f1-4 >$mode.csv
done
cat yes.log
cmp yes.csv no.csv
test "$(grep -cE '^(TrackFinder|TightFitter|LooseFitter)\.execute,20,' yes.csv)" = 3

# Through two execs, of which the second has an empty environment.
profile function --function fit_tracks -- env -i LD_LIBRARY_PATH="${LD_LIBRARY_PATH-}" ./tracker
valgrind -q --tool=callgrind --toggle-collect=fit_tracks --callgrind-out-file=stock ./tracker \
    >/dev/null 2>stock.log
cost_of_fit_tracks function | tee function.csv
cost_of_fit_tracks stock | cmp - function.csv

echo 'ProfiledAlgs = TrackFinder, .*Fitter' >settings.ini
valgrind -q --tool=algprof --config=settings.ini --out-dir=direct ./tracker >/dev/null 2>direct.log
"$algprof" report --csv direct | cut -d, -f1-4 | cmp - yes.csv

"$algprof" run --native -o native -c settings.ini -- ./tracker 2>native.log | cmp - expected
"$algprof" report native | grep TightFitter.execute >/dev/null
"$algprof" report --html report.html yes 2>html.log
grep -q TightFitter report.html
