# Lays out the applications' times on a GPU as Markdown. A line of input has a contender, a workload,
# a time and the checksums. The status is 1 if Brook's checksums are not the baseline's.

$1 == "floor" && $2 == "bandwidth" { bandwidth = $3 }
$1 == "brook" { names[++count] = $2 }
{
    ms[$1, $2] = $3
    sums[$1, $2] = NF - 3
    for (at = 4; at <= NF; at++) sum[$1, $2, at - 3] = $at
}

# Sums may be grouped otherwise, and maths libraries differ in their last bits.
function is_right(who, name, at, given, wanted) {
    if (sums[who, name] < 1 || sums[who, name] != sums["baseline", name]) return 0
    for (at = 1; at <= sums[who, name]; at++) {
        given = sum[who, name, at]
        wanted = sum["baseline", name, at]
        if (given !~ /^[0-9]/ || (given - wanted) ^ 2 > (2e-5 * wanted) ^ 2) return 0
    }
    return 1
}

function over(who, name, ratio) {
    if (!ms[who, name]) return "-"
    if (who != "floor" && !is_right(who, name)) return "differs"
    ratio = ms["brook", name] / ms[who, name]
    logs[who] += log(ratio)
    ratios[who]++
    return sprintf("%.2f", ratio)
}

function mean(who) { return ratios[who] ? sprintf("%.2f", exp(logs[who] / ratios[who])) : "-" }

END {
    printf "A copy on the device reads and writes %d GB/s.\n\n", bandwidth
    print "| Workload | Brook, ms | Over the floor | Over torch.compile |\n|---|--:|--:|--:|"
    for (n = 1; n <= count; n++) {
        name = names[n]
        if (is_right("brook", name)) {
            printf "| `%s` | %.3f | %s | %s |\n", name, ms["brook", name], over("floor", name), over("torch", name)
        } else {
            printf "| `%s` | WRONG | - | - |\n", name
            status = 1
        }
    }
    printf "| geometric mean | | %s | %s |\n", mean("floor"), mean("torch")
    exit status
}
