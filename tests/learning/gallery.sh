#!/usr/bin/env bash
# usage: gallery.sh NAME DEVICE TEXT
# A program of the gallery prints TEXT, and makes the picture that is checked in.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

gallery=$FRESHET_SOURCE_DIR/examples/gallery
has_device "$2" || skip "no $2 device"
exits 0 freshet build "$gallery/$1.br" -t "$2" -o program
export FRESHET_DEVICE=$2
input=()
if [[ $1 == cartoon ]]; then
    input=("$gallery/coffee.jpg")
    refuses 1 'cannot read program' ./program program out.png
fi
prints "$3" ./program "${input[@]}" out.png
refuses 2 usage: ./program
exits 1 ./program "${input[@]}" missing/out.png

# Devices differ in the last bits of their sums and sines.
/usr/bin/python3 - out.png "$gallery/$1.png" <<'END'
import sys
import numpy
from PIL import Image
made, wanted = (numpy.asarray(Image.open(name), int) for name in sys.argv[1:])
assert made.shape == wanted.shape and (abs(made - wanted) > 2).mean() < 0.002
END
