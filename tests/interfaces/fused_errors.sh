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

static void after_view(int n, int m) {
    float a<n>, b<m>, t<n>, o<n>;
    streamReshape(t, a, n);
    both(b, b, a);
    add(t, 1, o);
    show("o", o), a.error(), b.error();
}

int main(int argc, char**) {
    one_fails(4, 3 + argc);
    one_fails(4, 4 + argc);
    one_has_failed(4, 4 + argc);
    after_view(4, 4 + argc);
    puts("");
}
END
exits 0 freshet explain a.br --api brook+
holds "$out" 'fused: add (line 14) + both (line 15)'
expected='a=1 b=1 after=6 other=6 a=1 b! after! other=6 first=3 second! o=1 '
prints "$expected" freshet run a.br -t cpu --api brook+
prints "$expected" freshet run a.br -t cpu --api brook+ --no-fuse

# A fused call cannot keep to a domain that C++ has set, and must not leave it for the next call.
cat >twice.br <<'END'
kernel void add(float a<>, float k, out float o<>) { o = a + k; }
void twice(float a<>, float o<>) { float t<4>; add(a, 1, t); add(t, 1, o); }
END
cat >main.cpp <<'END'
#include "twice.h"
#include <cstdio>
void twice(brook::Stream<float> g, brook::Stream<float> o);
int main() {
    const unsigned width = 4;
    brook::Stream<float> a(1, &width), o(1, &width);
    add.domainSize(uint4(1, 1, 1, 1));
    twice(a, o);
    if (o.error() != brook::BR_NO_ERROR) std::puts(o.errorLog());
    float host[4];
    add(a, 5, o);
    o.write(host);
    std::printf("last %g\n", host[3]);
}
END
exits 0 "$BRCC_PLUS" twice.br
exits 0 "$CXX" -I "$INCLUDE" twice.cpp main.cpp -L "$FRESHET_BUILD_DIR/runtime/brook" -lbrook -o twice
exits 0 env FRESHET_DEVICE=cpu ./twice
holds "$out" 'its next call is fused in another'
holds "$out" 'last 5'
