"""Works that are easily named wrongly, objects in the round, and close-ups."""

import numpy as np

from benchmarks.gallery.measuring import summary

# The least `first`, and the most KB that a reference may take.
OBJECTS = {
    "sculpture-one": (105, 100),
    "sculpture-walk": (121, 100),
    "sculpture-half": (0, 100),
    "objects": (22, 100),
}
UNMARKED = {"sculpture-one": 43, "sculpture-walk": 76, "sculpture-half": 0, "objects": 16}


def _score(run, case, seed=0, catalogue="catalogue"):
    files = run.work.case(case, catalogue, seed), run.work.case(case, "photos", seed)
    with run.serving(run.work.imported(files[0])) as server:
        return run.score_files(server, *files)


def copies(run):
    for seed in run.seeds:
        names = "versions-all", "versions-odd", "versions-even", "rehung", "strangers"
        whole, odd, even, rehung, strangers = (_score(run, name, seed)["all"] for name in names)
        absent, first = odd["wrong"] + even["wrong"], sum(r["first"] for r in (whole, odd, even))
        for what, figure, target, met in (
            ("versions-odd and -even, wrong", absent, "at most 6", absent <= 6),
            ("versions-all, wrong", whole["wrong"], "0", not whole["wrong"]),
            ("all three, first of 450", first, "441", first >= 441),
            ("rehung, wrong", rehung["wrong"], "at most 1", rehung["wrong"] <= 1),
            ("rehung, first of 49", rehung["first"], "48", rehung["first"] >= 48),
            ("strangers, wrong", strangers["wrong"], "0", not strangers["wrong"]),
        ):
            run.report(f"seed {seed}, {what}", figure, target, met)


def objects(run):
    for case, (least, budget) in OBJECTS.items():
        scores = _score(run, case)
        met = scores["all"]["first"] >= least and not scores["all"]["wrong"]
        run.report(case, summary(scores), f"first {least}, wrong 0", met)
        if case == "sculpture-one":
            front = scores["front"]["first"]
            run.report("  from the front, first of 74", front, "65", front >= 65)
            _report_size(run, case, budget, lambda reference: reference.shape == "round")
        if case == "sculpture-walk":
            files = (run.work.case(case, name) for name in ("catalogue", "photos"))
            theirs = run.score_files("epipolar", *files)
            ratio = theirs["all"]["p50_ms"] / scores["all"]["p50_ms"]
            run.report("  baseline epipolar", summary(theirs))
            run.report("  p50, against epipolar", f"{ratio:.1f}x lower", "6x", ratio >= 6)


def unmarked(run):
    """The same with the `shape` column removed."""
    for case, least in UNMARKED.items():
        scores = _score(run, case, catalogue="unmarked")
        met = scores["all"]["first"] >= least and not scores["all"]["wrong"]
        run.report(f"{case}, no shapes given", summary(scores), f"first {least}, wrong 0", met)


def close_ups(run):
    scores = _score(run, "close-ups")
    for group, least in (("sixth", 78), ("eighth", 67)):
        first = scores[group]["first"]
        run.report(f"close-ups, {group}, first of 89", first, least, first >= least)
    run.report("close-ups, wrong", scores["all"]["wrong"], "0", not scores["all"]["wrong"])
    _report_size(run, "close-ups", 160, lambda reference: reference.close_ups)


def _report_size(run, case, budget, chosen):
    """What a reference takes in a bundle: its stored bytes, and the word of each code."""
    collection = run.recognizer(run.work.imported(run.work.case(case, "catalogue"))).collection
    keys = (key for painting in collection.paintings for key in collection.reference_keys(painting))
    references = filter(chosen, map(collection.reference, keys))
    sizes = np.array([len(each.to_bytes()) + 2 * len(each.codes) for each in references]) / 1000
    figure = f"{sizes.mean():.0f} KB on average, at most {sizes.max():.0f}"
    run.report("  a reference", figure, f"{budget} KB", sizes.max() <= budget)
