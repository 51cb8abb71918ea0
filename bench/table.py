"""The layout of the printed tables."""

LABEL_WIDTH = 26
CELL_WIDTH = 12


def print_cells(label: str, cells: list[str]) -> None:
    line = label.ljust(LABEL_WIDTH) + "".join(cell.rjust(CELL_WIDTH) for cell in cells)
    print(line.rstrip(), flush=True)


def print_heading(label: str, cells: list[str]) -> None:
    print()
    print_cells(label, cells)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.2f}"


def ratio(value: float) -> str:
    return f"{value:.2f}x"
