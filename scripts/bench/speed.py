"""The parts that time training on one corpus."""

import math

from scripts.bench.mallet import run_mallet
from scripts.bench.study import CORPUS, MODELS, Study
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.ours import time_training
from scripts.measure.page import NOT_RUN, plot, shown, table, verdict
from scripts.measure.peers import reference_lda, run_gensim, run_tomotopy

SHORT = 20  # sweeps
RACE_SWEEPS = (1, 2, 4, 8, SHORT)
NGRAM_SWEEPS = 5
HDP_SWEEPS = 10
FEW_TOPICS, MANY_TOPICS = 250, 1000


def rate(run: Result, clock: str = "sampling") -> float:
    """Million tokens a second."""
    return run["tokens"] * run["sweeps"] / run[clock] / 1e6


def throughput(lab: Lab, study: Study) -> list[str]:
    ours, train = study.main_runs(lab), study.files["train"]
    fewest = min((run["topics"] for run in ours.values() if run), default=0)

    def mallet(model: str, topics: float, sweeps: int) -> Task | None:
        return (
            Task(run_mallet, train=train, model=model, topics=topics, sweeps=sweeps) if topics > 0 else None
        )

    lda = lab.results({model: study.lda_beside(run) for model, run in ours.items()})
    ngrams = lab.results(
        {model: mallet("ngrams", run["topics"], NGRAM_SWEEPS) for model, run in ours.items()}
    )
    others = lab.results(
        {
            "MALLET LDA": mallet("lda", fewest, study.sweeps),
            "tomotopy HDP": Task(run_tomotopy, train=train, stops=[HDP_SWEEPS]),
            "gensim LDA": Task(run_gensim, train=train, topics=fewest, passes=1) if fewest else None,
        }
    )

    def ratios(model: str) -> list[str]:
        run = ours[model]
        return [
            verdict(run["topics"], 200, form=".0f"),
            verdict(rate(run) / rate(lda[model]), 1.25),
            shown(lda[model]["wall"] / run["wall"], ".2f"),
            verdict(rate(run) / rate(ngrams[model]), 4),
            shown(rate(run) / rate(others["MALLET LDA"]), ".2f"),
        ]

    aims = {
        "Topics at the end": "200 or more",
        "Tokens a second, over tomotopy LDA's": "1.25 or more",
        "The same, for the whole command": "",
        "Tokens a second, over MALLET TopicalNGrams's": "4 or more",
        "Tokens a second, over MALLET LDA's": "",
    }
    runs = [
        *ours.items(),
        *(("tomotopy LDA", run) for run in lda.values()),
        *(("MALLET TopicalNGrams", run) for run in ngrams.values()),
        *others.items(),
    ]
    columns = {"topics": "Topics", "sweeps": "Sweeps", "tokens": "Tokens", "peak_mb": "Peak MB"}
    clocks = {"sampling": "Sampling s", "wall": "Wall s", "cpu": "CPU s"}
    rows = [
        (
            f"{name} {run.get('version', '')}".strip(),
            shown(rate(run), ".2f"),
            *(shown(run[column]) for column in columns),
            *(shown(run[clock], ".1f") for clock in clocks),
        )
        for name, run in runs
    ]
    return [
        table(["Figure", "Aim", *MODELS], zip(aims, aims.values(), *map(ratios, MODELS), strict=True), 2),
        table(["Tool", "Million tokens/s", *columns.values(), *clocks.values()], dict.fromkeys(rows)),
    ]


def workers(lab: Lab, study: Study) -> list[str]:
    rows = []
    for model in MODELS:
        one, two = (lab.result(study.brief_run(model, SHORT, workers=count)) for count in (None, 2))
        seconds = [shown(run["sampling"], ".1f") for run in (one, two)]
        gains = [verdict(one["sampling"] / two["sampling"], 1.7), shown(one["wall"] / two["wall"], ".2f")]
        rows.append([model, *seconds, *gains])
    header = ["Model", "One worker, s", "Two, s", "Gain (aim: 1.7 or more)", "Gain of the whole command"]
    return [table(header, rows)]


def race(lab: Lab, study: Study) -> list[str]:
    peer = lab.result(reference_lda(study.data, CORPUS))
    peer_seconds = peer["wall"] - peer["saving"]
    times = [peer_seconds - peer["sampling"] + seconds for seconds in peer.get("sampled_at", [])]
    curves = {"tomotopy LDA": list(zip(times, peer.get("perplexities", []), strict=True))}
    rows = [
        [
            "tomotopy LDA",
            *(shown(peer[name]) for name in ("sweeps", "perplexity")),
            shown(peer_seconds, ".1f"),
            "",
        ]
    ]
    for model, main in study.main_runs(lab).items():
        runs = [
            *lab.results({sweeps: study.brief_run(model, sweeps) for sweeps in RACE_SWEEPS}).values(),
            main,
        ]
        runs = sorted(filter(None, runs), key=lambda run: run["sweeps"])
        curves[model] = [(run["wall"], run["perplexity"]) for run in runs]
        first = next((run for run in runs if run["perplexity"] <= peer["perplexity"]), None)
        if first is None:
            rows.append([model, "", "", "", "never, **fails**" if peer and runs else NOT_RUN])
            continue
        figures = [shown(first["sweeps"]), shown(first["perplexity"]), shown(first["wall"], ".1f")]
        rows.append([model, *figures, verdict(peer_seconds / first["wall"], 15, form=".1f")])
    return [
        table(["Model", "Sweeps", "Perplexity", "Wall s", "Times sooner (aim: 15 or more)"], rows),
        plot(lab.plots / "race.png", {CORPUS: curves}, "seconds", "perplexity"),
    ]


def topics(lab: Lab, study: Study) -> list[str]:
    # Only a tree of one level can be told its size.
    fixed = {"sweeps": SHORT, "merge_every": SHORT, "depth": 2, "min_count": 1, "max_topics": 2 * MANY_TOPICS}
    rows = []
    for model in MODELS:
        few, many = (
            lab.result(Task(time_training, train=study.files["train"], model=model, themes=size, **fixed))
            for size in (FEW_TOPICS, MANY_TOPICS)
        )
        growth, cost = (many[name] / few[name] for name in ("mean_topics", "sweep_seconds"))
        # Twice the time for four times the topics is a square root, which also judges a growth short of four.
        allowed = math.sqrt(min(growth, 4))
        sizes = " and ".join(shown(run["mean_topics"]) for run in (few, many))
        rates = " and ".join(shown(rate(run, "sweep_seconds"), ".2f") for run in (few, many))
        judged = f"{cost:.2f}, too few topics to judge" if growth < 3 else verdict(cost, highest=allowed)
        rows.append([model, sizes, rates, shown(allowed, ".2f"), judged])
    return [table(["Model", "Topics", "Million tokens/s", "Aim: at most", "Growth of time per token"], rows)]
