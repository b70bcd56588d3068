#!/usr/bin/env bash
# The search keeps what is faster, and changes nothing else in its file.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# The program replaces the runtime's timings with ones that depend on its span alone.
{
    library 2
    cat <<'END'
using namespace freshet::drivers;
using freshet::Index;
struct SpanReader : Sweep {
    SpanReader() : Sweep(freshet::Box{}) {}
    Index span = 0;
    void run(const char*, Index, bool, PassedList passed) override {
        span = *(const Index*)passed.end()[-1].data();
    }
    freshet::Layout layout(const Operand&) override { return {}; }
    Index capacity(const Operand&) override { return 0; }
    Index narrow_capacity(const Operand&) override { return 0; }
    Index group_size(const char*, Index) override { return 0; }
    Operand allocate(Index, Index) override { return {}; }
    Operand zeros(Index, Index) override { return {}; }
    Operand table(PassedList) override { return {}; }
    Operand room_for(const Operand&, Index) override { return {}; }
    void launch(const char*, Index, Index, PassedList) override {}
    void refuse_group(Index) override {}
    Sweep& survey() override { return *this; }
    bool relay_if(bool) override { return false; }
    bool finish_if(bool) override { return false; }
    Index read(const Operand&, Index) override { return 0; }
    void deliver(std::initializer_list<Operand>) override {}
    void deliver_pushes(const Operand&, Index) override {}
};
int main(int argc, char** argv) {
    if (argc != 2) return puts("no argument");
    show();
    SpanReader reader;
    reader.cores = reader.elements = 1;
    Operand operands[2];
    a_br::br_kernels::twice_kernel.drivers.on_cpu(reader, operands);
    FILE* timings = fopen(getenv("FRESHET_TIMINGS"), "w");
    fprintf(timings, "%d twice a.br\n", reader.span == atoi(argv[1]) ? 1000000 : 2000000);
    fclose(timings);
    _Exit(0);
}
END
} >a.br
cat >a.tuning <<'END'
freshet-tuning 1
# for the build farm
a_br::twice group=64 span=256 # by hand
other_br::blur span=256
END
exits 0 freshet tune a.br -t cpu -- 16384
holds "$err" '] 3/9 span=16384'
holds "$out" '2.000       1.000  a_br::twice span=16384'
same "$(<a.tuning)" 'freshet-tuning 1
# for the build farm
a_br::twice group=64 span=16384 # by hand
other_br::blur span=256'

refuses 1 'no argument' freshet tune a.br -t cpu -o failed.tuning
absent failed.tuning
cp a.br before
refuses 1 "a.br:1: a tuning file starts with 'freshet-tuning 1'" freshet tune a.br -o a.br
cmp a.br before

program 2 >b.br
exits 0 freshet build b.br -t cpu -o b
prints '2 4 6 8' env FRESHET_TIMINGS=timings ./b
same "$(cut -d ' ' -f 2- timings)" 'twice b.br'
