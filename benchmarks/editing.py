"""usage: editing.py FRESHET

Times the language server's answer to edits of a file of 2,000 lines.
"""

import json
import statistics
import subprocess
import sys
import time

SECTION = """kernel void blur_N(float g[][], float gain, out float soft<>) {
    int2 p = instance().xy;
    soft = 0.0f;
    for (int i = -1; i <= 1; i++) {
        soft += gain * g[p.y + i][p.x];
    }
}
kernel void shade_N(float x<>, out float y<>) {
    y = x > 0.5f ? sqrt(x) : x * x;
}
reduce void sum_N(float x<>, reduce float all<>) { all += x; }
float stage_N(float picture<>) {
    float soft<512, 512>, shaded<512, 512>;
    float total;
    blur_N(picture, 0.3f, soft);
    shade_N(soft, shaded);
    sum_N(shaded, total);
    return total;
}

"""

server = subprocess.Popen([sys.argv[1], "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def diagnose(text: str) -> tuple[float, int]:
    """Gives the milliseconds until the diagnostics come, and their number."""
    assert server.stdin and server.stdout
    change = {"textDocument": {"uri": "file:///long.br"}, "contentChanges": [{"text": text}]}
    body = json.dumps({"method": "textDocument/didChange", "params": change})
    start = time.perf_counter()
    server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
    server.stdin.flush()
    length = int(server.stdout.readline().split()[1])
    server.stdout.readline()
    answer = json.loads(server.stdout.read(length))
    return 1000 * (time.perf_counter() - start), len(answer["params"]["diagnostics"])


whole = "".join(SECTION.replace("_N", f"_{number}") for number in range(100))
for label, value, errors in (("a sound edit", "1.0f", 0), ("a half-typed line", "(1.0f +", 1)):
    answers = [diagnose(whole.replace("0.0f", " " * turn + value, 1)) for turn in range(11)]
    assert all(count == errors for _, count in answers)
    print(f"{label}: {statistics.median(each for each, _ in answers):.0f} ms, the median of 11")
server.kill()
