"""Prints results as Markdown."""

from typing import Sequence


def print_table(title: str, header: Sequence[str],
                rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]

    def line(cells: Sequence[str]) -> str:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths))
        return "| " + " | ".join(padded) + " |"

    rule = ["-" * width for width in widths]
    print(f"\n### {title}\n", *map(line, [header, rule, *rows]), sep="\n",
          flush=True)
