"""Latency, accuracy, memory and start-up against the size of the collection."""

import psutil

from benchmarks.gallery.catalogues import SIZES
from benchmarks.gallery.measuring import summary

SLOWER = {"large": 1.4, "huge": 2.5}


def scale(run, names=tuple(SIZES)):
    points = {name: _measure(run, name) for name in names}
    full = points["full"]
    for name, point in points.items():
        size, ratio = SIZES[name], point["p50_ms"] / full["p50_ms"]
        run.report(f"{size:,} paintings", f"{point['summary']}, ready in {point['ready']:.1f} s")
        if name in SLOWER:
            run.report(
                "  p50 against full", f"{ratio:.2f}x", f"{SLOWER[name]}x", ratio <= SLOWER[name]
            )
        if name == "large":
            met = point["first"] >= 284 and not point["wrong"]
            run.report("  first", point["first"], "284, wrong 0", met)
        if size > SIZES["full"]:
            each = (point["resident"] - full["resident"]) / (size - SIZES["full"]) / 1000
            run.report(
                "  resident memory for each reference more", f"{each:.1f} KB", "48 KB", each <= 48
            )
        run.report("  resident memory", f"{point['resident'] / 1e6:.0f} MB")
    _plot(points, run.work.folder / "scale.png")


def _measure(run, name):
    with run.serving(run.work.data(name)) as server:
        scores = run.score(server, name)
        resident = psutil.Process(server.process.pid).memory_info().rss
        extra = {"summary": summary(scores), "ready": server.ready_seconds, "resident": resident}
        return scores["all"] | extra


def _plot(points, path):
    from matplotlib.figure import Figure

    figure = Figure((9, 3.2), layout="constrained")
    time, right = figure.subplots(1, 2, subplot_kw={"xscale": "log", "xlabel": "Paintings"})
    sizes = [SIZES[name] for name in points]
    for column in ("p95", "p50"):
        time.plot(sizes, [p[f"{column}_ms"] for p in points.values()], "o-", label=column)
    time.set(ylabel="Milliseconds over HTTP", ylim=0)
    time.legend()
    right.plot(sizes, [100 * p["first"] / p["known"] for p in points.values()], "o-")
    right.set(ylabel="Named first, % of photos", ylim=(90, 100.5))
    figure.savefig(path, dpi=90)
    print(f"Drawn in {path}")
