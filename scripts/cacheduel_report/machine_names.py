"""Tells the runs of a report apart: by their names, and by what differs in their set-up."""

from dataclasses import replace

from .results import Results

# Brief enough for a name, and most telling first.
NAMING_FACTS = ("compiler", "instruction set", "cores", "caches", "memory", "kernel", "commit")
ALWAYS_DIFFERENT = ("started", "files")


def _name(results: Results, runs: list[Results]) -> str:
    namesakes = [other for other in runs if other is not results and other.cpu == results.cpu]
    details = []
    for fact in NAMING_FACTS:
        own = results.facts.get(fact)
        alike = [other for other in namesakes if other.facts.get(fact) == own]
        if own and len(alike) < len(namesakes):
            details.append(own)
            namesakes = alike
    if namesakes:
        details.append(results.files)
    return f"{results.cpu} ({', '.join(details)})" if details else results.cpu


def name_machines(runs: list[Results]) -> list[Results]:
    if len(runs) == 1:
        return runs
    return [
        replace(it, machine=f"[{i}] {it.files if it.profile else _name(it, runs)}")
        for i, it in enumerate(runs, 1)
    ]


def differences_among(runs: list[Results]) -> dict[str, list[str]]:
    """The facts that they do not share, by name. Of long lists of flags, only those that differ."""
    differences = {}
    for name in dict.fromkeys(name for run in runs for name in run.facts):
        values = [run.facts.get(name, "") for run in runs]
        if name == "flags":
            shared = set.intersection(*(set(it.split()) for it in values))
            values = [" ".join(flag for flag in it.split() if flag not in shared) for it in values]
        if name not in ALWAYS_DIFFERENT and len(set(values)) > 1:
            differences[name] = values
    return differences
