"""Draws the plots that a study's table allows, as PDF and PNG. usage: plot.py [FOLDER]

Kiln writes this script beside study.json each time. To restyle the plots, change a copy.
"""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

try:
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError as error:
    sys.exit(f"{error}.")

Row = dict[str, Any]
Draw = Callable[[Axes, list[Row], Row], None]

THROUGHPUTS = {
    "operator_gdofs_per_s": "operator apply, GDoF/s",
    "cg_gdofs_per_s": "CG, GDoF × iterations/s",
    "solve_gdofs_per_s": "solve, GDoF × steps/s",
}
SIZE_KEYS = ("nodes_per_rank", "mesh.refine", "mesh.box.elements", "mesh.file")
MOST_PANELS = 12
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 9,
    "axes.grid": True,
    "grid.alpha": 0.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def plain(text: str) -> str:
    """Keeps a deck's text from being read as a formula."""
    return text.replace("$", r"\$")


def grouped(rows: list[Row], keys: list[str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(plain(", ".join(f"{key} {row[key]}" for key in keys)), []).append(row)
    return groups


@dataclass
class Plots:
    folder: Path
    rows: list[Row]
    keys: list[str]  # Those of the sweep that vary.
    device: str

    def save(self, name: str, column: str, along: list[str], draw: Draw, **axes_options: Any) -> None:
        """Keys `along` vary within a curve. Of the others, degree or the last tells curves apart, the rest panels."""
        rows = [row for row in self.rows if row.get(column)]
        others = sorted((key for key in self.keys if key not in along), key=lambda key: key == "degree")
        panels = grouped(rows, others[:-1])
        if len(panels) > MOST_PANELS:
            print(f"The {name} plot is left out: it would have {len(panels)} panels.")
        if not 0 < len(panels) <= MOST_PANELS:
            return
        across = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else 3
        down = math.ceil(len(panels) / across)
        figure = Figure(figsize=(3.6 * across + 0.9, 3.1 * down), constrained_layout=True)
        curves = list(grouped(rows, others[-1:]))
        for place, (title, panel) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(down, across, place, title=title, **axes_options)
            for label, curve in grouped(panel, others[-1:]).items():
                look = curves.index(label)
                draw(axes, curve, {"label": label, "color": f"C{look}", "marker": "os^vD<>p"[look % 8]})
            if place == across and others:
                axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        if not name.startswith("convergence"):
            figure.suptitle(plain(self.device))
        figure.savefig(self.folder / f"{name}.pdf")
        figure.savefig(self.folder / f"{name}.png", dpi=130)
        print(f"Drew {name}.pdf and {name}.png")


def with_range(axes: Axes, rows: list[Row], x: Callable[[Row], float], column: str, style: Row) -> None:
    rows = sorted(rows, key=x)
    below, above = ([abs(row[column + end] - row[column]) for row in rows] for end in ("_min", "_max"))
    axes.errorbar([x(row) for row in rows], [row[column] for row in rows], [below, above], **style)


def throughput(plots: Plots, column: str, sizes: list[str]) -> None:
    def draw(axes: Axes, rows: list[Row], style: Row) -> None:
        with_range(axes, rows, lambda row: row["dofs"] / row["ranks"], column, style)

    name = "throughput-" + column.split("_")[0]
    plots.save(name, column, sizes, draw, xscale="log", xlabel="unknowns per rank", ylabel=THROUGHPUTS[column])


def scaling(plots: Plots, column: str) -> None:
    def draw(axes: Axes, rows: list[Row], style: Row) -> None:
        with_range(axes, rows, lambda row: row["ranks"], column, style)
        first, counts = min(rows, key=lambda row: row["ranks"]), sorted(row["ranks"] for row in rows)
        axes.plot(counts, [first[column] * count / first["ranks"] for count in counts], ":", color=style["color"])
        axes.set_xticks(counts, [str(count) for count in counts])
        axes.set_xticks([], minor=True)

    name, labels = "scaling-" + column.split("_")[0], {"xlabel": "ranks (dotted: ideal)", "ylabel": THROUGHPUTS[column]}
    plots.save(name, column, ["ranks"], draw, xscale="log", yscale="log", **labels)


def convergence(plots: Plots, name: str, order: str, along: list[str]) -> None:
    kind, report = order.split(".", 1)
    x, label = ("dofs", "unknowns") if kind == "order" else ("steps", "time steps")
    column = "report." + report

    def draw(axes: Axes, rows: list[Row], style: Row) -> None:
        rows = sorted(rows, key=lambda row: row[x])
        axes.plot([row[x] for row in rows], [abs(row[column]) for row in rows], **style)
        if (observed := rows[-1].get(order)) is not None:
            end = rows[-1][x], abs(rows[-1][column])
            axes.annotate(f"{observed:.2f}", end, (5, -3), textcoords="offset points", size="small")
        axes.margins(x=0.16)

    plots.save(name, column, along, draw, xscale="log", yscale="log", xlabel=label, ylabel=plain(report))


def roofline(plots: Plots, sizes: list[str]) -> None:
    def draw(axes: Axes, rows: list[Row], style: Row) -> None:
        row = max(rows, key=lambda row: row["dofs"])
        bandwidth, arithmetic = row["peak_gb_per_s"], row["peak_gflop_per_s"]
        ridge = arithmetic / bandwidth
        axes.plot([ridge / 30, ridge, ridge * 5], [arithmetic / 30, arithmetic, arithmetic], color="0.3", linewidth=1)
        axes.plot(row["gflop_per_s"] / row["gb_per_s"], row["gflop_per_s"], linestyle="", **style)

    labels = {"xlabel": "nominal flops per byte", "ylabel": "nominal GFLOP/s"}
    plots.save("roofline", "gflop_per_s", sizes, draw, xscale="log", yscale="log", **labels)


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    study = json.loads((folder / "study.json").read_text(encoding="utf-8"))
    rows = [row for row in study["cases"] if row["status"] == "ok"]
    keys = [key for key in study["sweep"] if len({row[key] for row in rows}) > 1]
    plots = Plots(folder, rows, keys, study["machine"]["device"])
    matplotlib.rcParams.update(STYLE)

    # Without a sweep over the mesh, a curve runs over the degrees.
    sizes = [key for key in keys if key in SIZE_KEYS]
    for column in THROUGHPUTS:
        if sizes or "degree" in keys:
            throughput(plots, column, sizes or ["degree"])
        if "ranks" in keys:
            scaling(plots, column)
    roofline(plots, sizes)
    orders = dict.fromkeys(column for row in rows for column in row if column.startswith(("order.", "time_order.")))
    for number, order in enumerate(orders, 1):
        along = sizes if order.startswith("order.") else ["time.step"]
        convergence(plots, "convergence" if number == 1 else f"convergence-{number}", order, along)


if __name__ == "__main__":
    main()
