#!/usr/bin/env bash
# Under Brook+'s interface, an error reaches the same streams whether or not the calls are fused.
# shellcheck source-path=SCRIPTDIR source=../cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cat >a.br <<'END'
#include <stdio.h>
kernel void add(float a<>, float k, out float o<>) { o = a + k; }
kernel void both(float a<>, out float b<>, out float c<>) { b = a; c = -a; }

static void show(const char* name, brook::Stream<float>& stream) {
    float host[8];
    stream.write(host);
    if (stream.error() == brook::BR_NO_ERROR) printf("%s=%g ", name, host[0]);
    else printf("%s! ", name);
}

static void one_fails(int n, int m) {
    float a<n>, b<n>, c<m>, t<n>, after<n>, other<n>;
    add(a, 1, a);
    both(a, b, c);
    add(b, 2, t);
    add(t, 3, after);
    add(a, 5, other);
    show("a", a), show("b", b), show("after", after), show("other", other), c.error();
}

static void one_has_failed(int n, int m) {
    float a<n>, b<n>, c<m>, t<n>, first<n>, second<n>;
    both(a, b, c);
    c.error();
    add(a, 1, t);
    add(t, 2, first);
    add(b, 3, second);
    show("first", first), show("second", second), b.error();
}

int main(int argc, char**) {
    one_fails(4, 3 + argc);
    one_fails(4, 4 + argc);
    one_has_failed(4, 4 + argc);
    puts("");
}
END
exits 0 freshet explain a.br --api brook+
holds "$out" 'fused: add (line 14) + both (line 15)'
expected='a=1 b=1 after=6 other=6 a=1 b! after! other=6 first=3 second! '
prints "$expected" freshet run a.br -t cpu --api brook+
prints "$expected" freshet run a.br -t cpu --api brook+ --no-fuse
