#!/usr/bin/env bash
# Two ranks talk TCP over a virtual cable, between two network namespaces that have no other way out.
if [[ ${1:-} != inside ]]; then
    isolated=(unshare --net --mount --uts)
    ((EUID == 0)) || isolated+=(--user --map-root-user)
    "${isolated[@]}" true || { echo 'skipped: namespaces are not allowed here' && exit 77; }
    exec "${isolated[@]}" "$0" inside
fi
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

ip link set lo up
build_for_ranks traffic.br
exits 0 on 2
cp "$out" through-memory

mount -t tmpfs none /run
ip netns add far
ip link add near type veth peer name cable netns far
ip address add 192.0.2.1/24 dev near
ip -n far address add 192.0.2.2/24 dev cable
ip link set near up
for link in lo cable; do ip -n far link set "$link" up; done

# In place of ssh.
cat >enter <<'END'
#!/bin/sh
shift
exec ip netns exec far unshare --uts sh -c "hostname far; $*"
END
chmod +x enter
export OMPI_MCA_plm=rsh OMPI_MCA_plm_rsh_agent=$PWD/enter OMPI_MCA_btl=self,tcp
export OMPI_MCA_oob_tcp_if_include=192.0.2.0/24 OMPI_MCA_btl_tcp_if_include=192.0.2.0/24
prints "$(<through-memory)" timeout 120 mpirun --host 192.0.2.1,192.0.2.2 -n 2 ./program </dev/null

# The transpose alone sends a quarter of a grid.
(($(ip -json -statistics link show near | jq '.[0].stats64.rx.bytes') > 512 * 512)) || fail 'little crossed the cable'
