"""Runs the shell commands of the manual as they are printed.

    commands.py usual|slow         prints the pages that have such blocks
    commands.py usual|slow PAGE    runs them in order, and stops at a command that fails

The blocks are read from the page each time, so a new one is tested without being registered. They
run in a scratch copy of the sources, whose build/ has what `./dev test` built. Each block gets a
new shell, in the root for a page directly in docs/ and otherwise in the page's folder. Comments on
the lines just before a block change how it is run:

    <!-- test skip: REASON -->      it cannot be run
    <!-- test slow: REASON -->      only the suite `all` runs it
    <!-- test needs: mpi -->        the test is skipped in a build without that back end
    <!-- test before: COMMAND -->   sets up what the page assumes, such as `install_freshet`
    <!-- test prints: TEXT -->      its output must have a line that starts with TEXT
    <!-- test fails: REASON -->     it must end with status 1
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "docs/**/*.md", "examples/**/*.md"]
MARKERS = {"skip", "slow", "needs", "before", "prints", "fails"}
SKIPPED = 77

# Copied rather than linked, so that no command can change the real build.
PRODUCTS = ["translator/cli/*", "runtime/*.a", "tests/cuda_emulator/**/*.[ao]"]

BLOCK = re.compile(
    r"^(?P<comments>(?: *<!--.*-->\n)*)"
    r"(?P<indent> *)```(?:sh|bash|shell)\n(?P<commands>(?:.*\n)*?)(?P=indent)```$"
    r"(?P<messages>\n+```messages)?",
    re.MULTILINE,
)

PRELUDE = r"""
set -euo pipefail
trap 'echo "failed with status $?: $BASH_COMMAND" >&2' ERR
source "$FRESHET_SOURCE_DIR/tests/cluster/local_ranks.sh"
install_freshet() {
    "$MESON" install -C "$FRESHET_BUILD_DIR" --no-rebuild --quiet --destdir "$HOME/installed"
    export PKG_CONFIG_PATH=$(dirname "$(find "$HOME/installed" -name freshet.pc)")
}
"""


@dataclass
class Block:
    line: int
    commands: str
    comments: list[str]

    def marked(self, name):
        found = (re.fullmatch(rf"<!-- test {name}: (.+) -->", each) for each in self.comments)
        return [match[1] for match in found if match]

    def pace(self):
        return "never" if self.marked("skip") else "slow" if self.marked("slow") else "usual"


def blocks_of(page, pace):
    text = page.read_text(encoding="utf-8")
    blocks = [
        Block(
            line=text.count("\n", 0, match.start("commands")),
            commands=re.sub(f"(?m)^{match['indent']}", "", match["commands"]),
            comments=[line.strip() for line in match["comments"].splitlines()],
        )
        for match in BLOCK.finditer(text)
        # errors.sh runs those, and compares what they say with the messages.
        if not (match["messages"] and page == SOURCE / "docs/errors.md")
    ]
    return [block for block in blocks if block.pace() == pace]


def copy_clone(clone, build):
    def is_left_out(path):
        is_built = path.parent == SOURCE and path.name.startswith("build")
        return is_built or path.name in (".git", ".cache") or (path / "meson-private").exists()

    def left_out(folder, names):
        return [name for name in names if is_left_out(Path(folder, name))]

    shutil.copytree(SOURCE, clone, ignore=left_out)
    for product in (path for pattern in PRODUCTS for path in build.glob(pattern) if path.is_file()):
        copy = clone / "build" / product.relative_to(build)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(product, copy)


def environment_for(block, home):
    path = [home / "bin", os.environ["PATH"]]
    # A block that puts Freshet on PATH must not find it there already.
    if "export PATH=" not in block.commands:
        path.insert(0, home / "clone/build/translator/cli")
    inherited = {name: value for name, value in os.environ.items() if name != "FRESHET_DEVICE"}
    return inherited | {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / ".cache"),
    }


def fault_in(block, folder, home):
    """Runs the block, and says what went wrong, if anything."""
    if sum(len(block.marked(name)) for name in MARKERS) != len(block.comments):
        return f"a comment before it is not one of: {', '.join(sorted(MARKERS))}"
    if re.search(r"\bsudo\b|/tmp/", block.commands):
        return "it would write outside its scratch folder"
    script = "\n".join([PRELUDE, *block.marked("before"), block.commands])
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=environment_for(block, home),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    print(block.commands + done.stdout, flush=True)
    if done.returncode != (1 if block.marked("fails") else 0):
        return f"it ended with status {done.returncode}"
    for text in block.marked("prints"):
        if "\n" + text not in "\n" + done.stdout:
            return f"it did not print '{text}'"
    return None


def run(page, pace):
    blocks = blocks_of(page, pace)
    if not blocks:
        sys.exit(f"{page} has no {pace} block")
    build = Path(os.environ["FRESHET_BUILD_DIR"])
    is_nested = page.parent.is_relative_to(SOURCE) and page.parent != SOURCE / "docs"
    folder = page.parent.relative_to(SOURCE) if is_nested else ""
    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        copy_clone(home / "clone", build)
        # This Python has the packages that the tests need, and the first on PATH may not.
        (home / "bin").mkdir()
        (home / "bin/python3").symlink_to(sys.executable)
        for block in blocks:
            libraries = [build / f"runtime/libfreshet-{name}.a" for name in block.marked("needs")]
            if not all(library.exists() for library in libraries):
                print(f"{page}:{block.line}: skipped: it needs {', '.join(block.marked('needs'))}")
                status = SKIPPED
            elif fault := fault_in(block, home / "clone" / folder, home):
                sys.exit(f"{page}:{block.line}: {fault}")
    return status


def print_pages(pace):
    for page in (page for pattern in PAGES for page in sorted(SOURCE.glob(pattern))):
        if blocks_of(page, pace):
            print(page.relative_to(SOURCE))


parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("pace", choices=["usual", "slow"])
parser.add_argument("page", nargs="?")
request = parser.parse_args()
sys.exit(run(SOURCE / request.page, request.pace) if request.page else print_pages(request.pace))
