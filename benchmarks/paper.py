"""The paper's experiment on `ism433`: python benchmarks/paper.py FOLDER OUT RECIPE [SCENARIO...]

A twin that a scenario leaves out is not trained on, and counts as the other twin in the test.
"""

import sys
from pathlib import Path
from statistics import fmean

from real import ISM_FRAME, SCENARIOS, TWINS

from dronewatch import experiment
from dronewatch.cli.memory import keep_freed_memory


def join_twins(data: Path, joined: Path, left_out: list[str]) -> None:
    for path in data.glob("*/*/*"):
        part, label, name = path.relative_to(data).parts
        is_untrained_twin = label in left_out and label in {*TWINS, *TWINS.values()}
        link = joined / ("test" if is_untrained_twin else part) / TWINS.get(label, label)
        link.mkdir(parents=True, exist_ok=True)
        if not (link := link / f"{label}-{part}-{name}").exists():
            link.symlink_to(path.resolve())


def main(data: Path, out: Path, recipe: str, scenarios: list[str]) -> None:
    rows = []
    for scenario in scenarios:
        left_out, joined = SCENARIOS[scenario].split(), out / f"ism433-{scenario}"
        join_twins(data / "ism433", joined, left_out)
        unknown = [one for one in left_out if one not in {*TWINS, *TWINS.values()}]
        results = experiment(joined, out / scenario, recipe=recipe, unknown=unknown, **ISM_FRAME)
        rows.append(results.trials[0].headlines())
        print(scenario, {key: round(value, 3) for key, value in rows[-1].items()}, flush=True)
    print("Mean", {key: round(fmean(row[key] for row in rows), 3) for key in rows[0]})


if __name__ == "__main__":
    keep_freed_memory()
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:] or [*SCENARIOS])
