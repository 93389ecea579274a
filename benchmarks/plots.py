"""Line plots for the experiments."""

import matplotlib.pyplot as plt

from benchmarks.common import FOLDER, table


def report(name, panels, columns):
    """Print and plot panels given as (title, x label, xs, {series: ys}, log scale)."""
    rows = -(-len(panels) // columns)
    figure, axes = plt.subplots(
        rows, columns, figsize=(3.6 * columns, 2.9 * rows), layout="constrained", squeeze=False
    )
    for plot, (title, label, xs, series, log) in zip(axes.flat, panels, strict=True):
        for each, ys in series.items():
            plot.plot(xs, ys, marker="o", markersize=3, label=each)
        plot.set(xlabel=label, yscale="log" if log else "linear")
        plot.set_title(title, fontsize=10)
        plot.grid(alpha=0.3)
        plot.legend(fontsize=7)
        table(
            [f"{title}, by {label}", *(f"{x:,g}" for x in xs)],
            ([each, *(f"{y:,.3g}" for y in ys)] for each, ys in series.items()),
        )
    figure.savefig(FOLDER / f"{name}.png", dpi=80)
    print(f"\nWrote {FOLDER / name}.png")
