"""plot_speed.py OUT.svg (WORK OURS THEIRS)...: draws both times. Needs Matplotlib."""

import sys

from matplotlib import pyplot


def main(out: str, cells: list[str]) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "molweave", "font.size": 10})
    figure, panels = pyplot.subplots(len(cells) // 3, figsize=(7, 3.4), layout="constrained")
    for panel, work, ours, theirs in zip(panels, cells[::3], cells[1::3], cells[2::3], strict=True):
        seconds = [float(theirs), float(ours)]
        bars = panel.barh(["Chemprop", "molweave"], seconds, color=["#b5b5b5", "#1f6fb2"])
        ratio = f", {seconds[0] / seconds[1]:.0f} times faster"
        panel.bar_label(bars, [f"{seconds[0]:.3g} s", f"{seconds[1]:.3g} s{ratio}"], padding=4)
        panel.set_title(work, loc="left", fontsize=10, fontweight="bold")
        panel.set(xticks=[], xlim=(0, 1.12 * max(seconds)))
        panel.tick_params(length=0)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
