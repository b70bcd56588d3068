#!/usr/bin/env bash
# The bytes depend on the source and the options alone, and a small edit changes few.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

options=(-t 'opencl,cuda,hip' --opencl-schedule both --manifest --api c)
cp "$examples/edges.br" .
prints '' freshet edges.br "${options[@]}" -o here
exits 0 localedef -i tr_TR -f UTF-8 "$work/tr_TR.UTF-8"
mkdir 'far away'
cp edges.br 'far away'
touch -d 2004-08-08 'far away/edges.br'
prints '' env -C / LOCPATH="$work" LC_ALL=tr_TR.UTF-8 TZ=Asia/Tokyo "$FRESHET" \
    "$PWD/far away/edges.br" "${options[@]}" -o "$PWD/there"
diff -r here there
for file in here/*; do
    lacks "$file" "$work"
    lacks "$file" "$FRESHET_VERSION"
    lacks "$file" "$(date +%Y)-"
done

cat >a.br <<'END'
kernel void edited(float a<>, out float b<>) {
    b = a + 1.0f;
}
kernel void partner(float a<>, out float b<>) { b = a * a; }
kernel void bystander(float g[], out float b<>) { b = g[indexof(b).x + 1]; }
reduce void sum(float a<>, reduce float r<>) { r += a; }

void first(float a<>, float b<>) {
    float t<>;
    edited(a, t);
    partner(t, b);
}
void second(float a<>, float b<>, float r<>) {
    float t<>;
    bystander(a, t);
    sum(t, r);
}
END
prints '' freshet a.br "${options[@]}" -o old
sed -i 's/    b = a + 1.0f;/    float more = a + 2.0f;\n    b = more * more - a;/' a.br
prints '' freshet a.br "${options[@]}" -o new
differ old/a.br.cl new/a.br.cl
# Leaves out whatever starts with a line that names it, its drivers in the manifest, the table of
# line numbers, and the lines that make the OpenCL a string.
untouched() {
    sed -e '/^\/\/ )cl", R"cl($/d' -e '/^    "edited.*"steps"/d' -e 's/ checksum [0-9a-f]*$//' "$1" | awk '
        /^[^ }]/ { is_theirs = /edited/ || /^constexpr freshet::Site / }
        NF && !is_theirs'
}
for file in old/*; do
    diff <(untouched "new/${file#old/}") <(untouched "$file")
done
untouched old/a.br.cu >rest
holds rest bystander_sum_general
