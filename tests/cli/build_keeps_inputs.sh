#!/usr/bin/env bash
# -o never overwrites a file that the build reads.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

echo '#define FACTOR 2' >factor.h
{
    echo '#include "factor.h"'
    library FACTOR
} >a.br
echo 'void show();' >show.h
printf '#include "show.h"\nint main() { show(); }\n' >main.cpp
ln -s a.br link
mkdir directory
cp -a . "$work/before"

for input in a.br ./directory/../main.cpp link factor.h show.h; do
    refuses 2 'would overwrite' freshet build a.br main.cpp -t cpu -o "$input"
done
refuses 2 'would overwrite a source file' freshet build a.br -o main.cpp
refuses 2 'names a source file' freshet build a.br -o new.cpp
refuses 2 'not a regular file' freshet build a.br main.cpp -o directory
diff -r . "$work/before"
