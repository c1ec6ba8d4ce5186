#!/usr/bin/env python3
"""Estimate the speed of the NEON kernels with llvm-mca, and print it as Markdown.

usage: tools/neon/estimate.py

It needs Go and Debian's llvm-22, and no Arm machine. Nothing here is a measurement.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MCA, OBJDUMP = "llvm-mca-22", "llvm-objdump-22"
PACKAGE = "github.com/jetcap/jetcap/runtime/cpu/internal/kernel"
ITERATIONS = 100

# SigLIP's image tower.
LAYERS, WIDTH, HIDDEN, HEADS, TOKENS, PATCH_VALUES = 12, 768, 3072, 12, 196, 768


@dataclass(frozen=True)
class Kernel:
    """Some loops of one function, which are numbered in the order that they end."""

    function: str
    turns: dict[int, int]  # how often each loop runs for so much work
    work: int  # multiply-adds, or values


KERNELS = {
    "neon int8": Kernel("smullTileNEON", {0: 1}, 2 * 8 * 128),
    "neon-sdot int8": Kernel("sdotTileNEON", {0: 4, 1: 1}, 4 * 12 * 128),
    "neon-sdot int8 row": Kernel("sdotRowNEON", {0: 4, 1: 1}, 12 * 128),
    "float32": Kernel("floatTileNEON", {0: 1}, 4 * 16 * 4),
    "gelu": Kernel("geluNEON", {0: 1}, 16),
    "exp": Kernel("expNEON", {0: 1}, 16),
    "peak": Kernel("peakNEON", {0: 1}, 16),
    "scale": Kernel("scaleNEON", {0: 1}, 16),
    "normalize": Kernel("normalizeNEON", {0: 1, 2: 1, 4: 1}, 16),
    "rotate": Kernel("rotateNEON", {0: 1}, 64),
    "transpose": Kernel("transposeNEON", {0: 1}, 16),
    "quantize": Kernel("quantizeNEON", {0: 1, 1: 1}, 128),
}


@dataclass(frozen=True)
class Board:
    """A board's cores, and LLVM's model of them."""

    name: str
    model: str
    dispatch: int  # operations a cycle
    cores: int
    hertz: float
    int8: str  # a key of KERNELS
    tile_rows: int


BOARDS = [
    Board("Nano", "cortex-a57", 3, 4, 1.43e9, "neon int8", 2),
    # LLVM's cortex-a78 is the A57's pipeline. The N1 is an A76, with the A78's two vector pipes,
    # and is given the A78's width.
    Board("Orin Nano", "neoverse-n1", 6, 6, 1.5e9, "neon-sdot int8", 4),
]

Code = list[tuple[int, str]]  # addresses and instructions


def run(*command: str, text: str = "") -> str:
    environment = {**os.environ, "GOARCH": "arm64", "CGO_ENABLED": "0"}
    done = subprocess.run(
        command, input=text, text=True, capture_output=True, env=environment, cwd=Path(__file__).parent, check=False
    )
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def disassemble(binary: str, function: str) -> Code:
    listing = run(OBJDUMP, "--no-show-raw-insn", f"--disassemble-symbols={PACKAGE}.{function}.abi0", binary)
    return [
        (int(at, 16), text.strip()) for at, text in re.findall(r"^ +([0-9a-f]+): +\t([^</\n]*)", listing, re.MULTILINE)
    ]


def loops(code: Code) -> list[range]:
    """Return the addresses from the target of each backward branch to the branch."""
    branches = [(int(text.split()[1], 16), at) for at, text in code if text.startswith("b.")]
    return [range(target, at + 4, 4) for target, at in branches if target < at]


def trace(code: Code, turns: dict[range, int], loop: range) -> list[str]:
    """Return the instructions of one turn of a loop, with the loops inside it written out."""
    inner = {other.start: other for other in turns if other != loop and other.start in loop and other[-1] in loop}
    lines: list[str] = []
    for at, text in code:
        if at in inner:
            lines += trace(code, turns, inner[at]) * turns[inner[at]]
        elif at in loop and not any(at in other for other in inner.values()):
            lines.append(re.sub(r"0x[0-9a-f]+$", ".", text) if text.startswith(("b.", "cb")) else text)
    return lines


def simulate(lines: list[str], board: Board) -> tuple[float, float]:
    """Return the cycles of one turn, and those of its busiest pipe."""
    core = ["-mtriple=aarch64", f"-mcpu={board.model}", f"-dispatch={board.dispatch}"]
    report = run(MCA, *core, f"-iterations={ITERATIONS}", text="\n".join(lines))
    cycles = re.findall(r"Total Cycles: +(\d+)", report)[0]
    pressure = re.findall(r"Resource pressure per iteration:\n.*\n(.*)", report)[0]
    return int(cycles) / ITERATIONS, max(float(p) for p in pressure.split() if p != "-")


def rates(code: Code, kernel: Kernel, board: Board) -> tuple[float, float]:
    """Return the work done in a cycle, and what the busiest pipe would allow."""
    found = loops(code)
    turns = {found[i]: n for i, n in kernel.turns.items()}
    cycles = least = 0.0
    for loop, n in turns.items():
        if not any(other != loop and loop.start in other for other in turns):
            taken, busiest = simulate(trace(code, turns, loop), board)
            cycles, least = cycles + n * taken, least + n * busiest
    return kernel.work / cycles, kernel.work / least


def encoder_work(board: Board, fast: bool) -> dict[str, int]:
    """Count each kernel's work for one picture, with the padding of tiles."""
    work = dict.fromkeys(KERNELS, 0)

    def padded(n: int, size: int) -> int:
        return -(-n // size) * size

    def linear(tokens: int, inputs: int, outputs: int, normed: bool) -> None:
        work[board.int8] += padded(tokens, board.tile_rows) * inputs * outputs
        for name in ["rotate", "quantize"] + ["normalize"] * normed:
            work[name] += tokens * inputs

    tokens = TOKENS
    work["float32"] += tokens * PATCH_VALUES * WIDTH
    for layer in range(LAYERS):
        linear(tokens, WIDTH, 3 * WIDTH, normed=True)
        work["float32"] += padded(tokens, 4) * (padded(tokens, 16) + tokens) * WIDTH
        for name in ["peak", "exp", "scale"]:
            work[name] += HEADS * tokens * padded(tokens, 16)
        linear(tokens, WIDTH, WIDTH, normed=False)
        if fast and layer in (LAYERS // 4, LAYERS // 2, 3 * LAYERS // 4):
            tokens -= tokens // 3
        linear(tokens, WIDTH, HIDDEN, normed=True)
        work["gelu"] += tokens * HIDDEN
        linear(tokens, HIDDEN, WIDTH, normed=False)
    linear(tokens, WIDTH, 2 * WIDTH, normed=True)  # the pooling's keys and values
    return work


def main() -> None:
    for program in ("go", MCA, OBJDUMP):
        if not shutil.which(program):
            sys.exit(f"{program} is not on the PATH: install Go and Debian's llvm-22")
    with tempfile.TemporaryDirectory() as folder:
        run("go", "test", "-c", "-o", f"{folder}/kernel.test", PACKAGE)
        code = {name: disassemble(f"{folder}/kernel.test", kernel.function) for name, kernel in KERNELS.items()}

    speed: dict[tuple[Board, str], float] = {}
    print("| Work a cycle (the busiest pipe's limit) |", " | ".join(b.model for b in BOARDS), "|\n|---|--:|--:|")
    for name, kernel in KERNELS.items():
        cells = []
        for board in BOARDS:
            if "int8" in name and not name.startswith(board.int8):
                cells.append("")
                continue
            speed[board, name], limit = rates(code[name], kernel, board)
            cells.append(f"{speed[board, name]:.2f} ({limit:.2f})")
        print(f"| {name} |", " | ".join(cells), "|")

    print("\n| Encoder, ms | int8 | float32 | Element-wise | All |\n|---|--:|--:|--:|--:|")
    for board in BOARDS:
        for fast in (False, True):
            per_ms = board.cores * board.hertz / 1e3
            ms = {name: n / speed[board, name] / per_ms for name, n in encoder_work(board, fast).items() if n}
            int8, floats, whole = ms[board.int8], ms["float32"], sum(ms.values())
            label = f"{board.name}, {board.cores} cores at {board.hertz / 1e9} GHz" + ", --fast" * fast
            print(f"| {label} | {int8:.0f} | {floats:.0f} | {whole - int8 - floats:.1f} | {whole:.0f} |")


if __name__ == "__main__":
    main()
