#!/usr/bin/env python3
"""Draws docs/reference/warm.svg from the table of warm proofs in docs/reference/benchmarks.md."""

from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs/reference"
SERIES = {"snarkjet": "#e8590c", "ICICLE-Snark": "#74808c", "snarkrs": "#b5bdc6"}
WIDTH, LEFT, LONGEST_BAR, BAR, GAP, TOP = 760, 100, 470, 17, 14, 62


def warm_times() -> dict[str, dict[str, str]]:
    """Each circuit's cells, by the headings of the first table that has every series."""
    for block in (DOCS / "benchmarks.md").read_text().split("\n\n"):
        head, *rows = ([cell.strip() for cell in row.split("|")] for row in block.split("\n"))
        if SERIES.keys() <= set(head):
            return {row[1]: dict(zip(head, row, strict=True)) for row in rows[1:]}
    raise SystemExit("docs/reference/benchmarks.md has no table of warm proofs")


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" style="{style}">{words}</text>'


def main() -> None:
    parts = [
        text(16, 26, "Warm Groth16 proof on an NVIDIA H200", "font-size:16px;font-weight:600"),
        text(16, 45, "Shorter is better. Each circuit has its own scale.", "fill:#5c6670"),
    ]
    y = TOP
    for circuit, cells in warm_times().items():
        times = {name: float(cells[name].replace(",", "")) for name in SERIES}
        parts.append(text(LEFT - 10, y + 1.5 * BAR + 3, circuit, "text-anchor:end"))
        for name, colour in SERIES.items():
            length = LONGEST_BAR * times[name] / max(times.values())
            box = f'x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR - 3}"'
            parts.append(f'<rect {box} rx="2" fill="{colour}"/>')
            style = "font-weight:600" if name == "snarkjet" else "fill:#5c6670"
            parts.append(text(LEFT + length + 6, y + 11, f"{name}, {cells[name]} ms", style))
            y += BAR
        y += GAP
    frame = f'viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} fill="#1f2328">'
    paper = f'<rect width="{WIDTH}" height="{y}" rx="6" fill="#fff"/>'
    (DOCS / "warm.svg").write_text("\n".join([head, paper, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
