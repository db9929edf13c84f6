"""From the saved rounds to medians, ratios and verdicts, and those as Markdown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import median
from typing import Any

from speed.cases import CASES, Row
from speed.programs import IK, LLAMA_CPP, WEFT

Record = dict[str, Any]  # of one case, as targets.py saves it
PROGRAMS = (WEFT, LLAMA_CPP, IK)


@dataclass
class Result:
    model: str
    test: str
    row: Row
    record: Record

    def values(self, program: str, key: str) -> list[float]:
        turns = [turn[self.row.name] for turn in self.record["rounds"].get(program, [])]
        return [turn[key] for turn in turns if key in turn]

    def middle(self, program: str, key: str) -> float | None:
        values = self.values(program, key)
        return median(values) if values else None

    @property
    def ratio(self) -> float | None:
        """Above 1, weft is faster: than llama.cpp at starting, and otherwise than the faster peer."""
        if self.row.start:
            theirs = self.middle(LLAMA_CPP, "seconds")
            return theirs and theirs / median(self.values(WEFT, "seconds"))
        best = max(self.middle(peer, "speed") or 0 for peer in PROGRAMS[1:])
        return median(self.values(WEFT, "speed")) / best if best else None

    @property
    def share(self) -> tuple[float, str]:
        """Several sequences have the nearer ceiling. Disturbances only lower one, so the highest reading counts."""
        speed, shares = median(self.values(WEFT, "speed")), []
        for key, name in (("bytes", "reads"), ("multiply_adds", "multiply-adds")):
            ceiling = max(reading[f"limit_{key}"] for reading in self.record["ceilings"])
            shares.append((speed * self.values(WEFT, f"token_{key}")[0] / ceiling, name))
        of_reads, of_multiply_adds = shares
        return max(shares) if self.row.sequences > 1 else of_multiply_adds if self.row.prompt else of_reads

    @property
    def misses(self) -> list[str] | None:
        """The parts of the target that are not met; None where there is nothing to judge."""
        if self.row.ratio is None or self.ratio is None:
            return None
        missed = ["ratio"] if self.ratio < self.row.ratio or self.ratio <= 1 else []
        if self.row.share and self.share[0] < self.row.share:
            missed.append("share")
        if self.row.start and max(self.values(WEFT, "peak_bytes")) >= max(self.values(LLAMA_CPP, "peak_bytes")):
            missed.append("memory")
        return missed


def results_of(records: dict[str, Record]) -> list[Result]:
    """Prompts, generation and starts, each in the order of the cases."""
    results = [
        Result(f"{record['shape']} {case.mix}", row.name + ", unpacked" * (case.kind == "unpacked"), row, record)
        for case in CASES
        if (record := records.get(case.name))
        for row in case.rows
        if row.name in record["rounds"][WEFT][0]
    ]
    return sorted(results, key=lambda result: (result.row.start, not result.row.prompt, result.row.depth))


def target_of(row: Row) -> str:
    if row.ratio is None:
        return "-"
    ratio = "ahead" if row.ratio == 1 else f"{row.ratio:g}"
    return ratio + (f", {row.share:.0%}" if row.share else ", less memory" if row.start else "")


def figure_of(result: Result, program: str) -> str:
    if program not in result.record["rounds"]:
        return "fails" if program in result.record["failures"] else "-"
    if result.row.start:
        return f"{result.middle(program, 'seconds'):.2f} s, {max(result.values(program, 'peak_bytes')) / 1e6:,.0f} MB"
    return f"{result.middle(program, 'speed'):.1f}"


def line_of(result: Result) -> str:
    cells = [result.model, result.test, *(figure_of(result, program) for program in PROGRAMS)]
    cells.append(f"{result.ratio:.2f}" if result.ratio else "-")
    if not result.row.start:
        share, ceiling = result.share
        cells.append(f"{share:.0%} of {ceiling}")
    misses = result.misses
    verdict = "-" if misses is None else "no: " + ", ".join(misses) if misses else "yes"
    return "| " + " | ".join([*cells, target_of(result.row), verdict]) + " |"


def distinct(values: Iterable[object]) -> str:
    return " or ".join(dict.fromkeys(map(str, values)))


def machine_of(records: list[Record]) -> str:
    threads = distinct(record["threads"] for record in records)
    return f"{distinct(record['processor'] for record in records)}, {threads} thread{'s' * (threads != '1')}"


def conditions_of(records: list[Record]) -> Iterator[str]:
    rounds = distinct(len(record["rounds"][WEFT]) for record in records)
    yield f"- {machine_of(records)}; medians of {rounds} interleaved round{'s' * (rounds != '1')}."
    for program in PROGRAMS:
        if versions := distinct(record["versions"][program] for record in records if program in record["versions"]):
            yield f"- {program}: {versions}."
    readings = [reading for record in records for reading in record["ceilings"]]
    for key, unit in (("limit_bytes", "GB read"), ("limit_multiply_adds", "G int8 multiply-adds")):
        if values := [reading[key] / 1e9 for reading in readings]:
            yield f"- Ceiling: {median(values):.1f} {unit} a second ({min(values):.1f} to {max(values):.1f})."


def markdown(records: dict[str, Record]) -> str:
    results = results_of(records)
    lines = list(conditions_of([result.record for result in results]))
    names = " | ".join(PROGRAMS)
    if speeds := [line_of(result) for result in results if not result.row.start]:
        lines += ["", "Tokens a second. The ratio is weft's speed over the faster peer's.", ""]
        lines += [f"| Model | Test | {names} | Ratio | weft's share | Target | Met |"]
        lines += ["|---|---|--:|--:|--:|--:|---|---|---|", *speeds]
    if starts := [line_of(result) for result in results if result.row.start]:
        lines += ["", "Start to first token, and peak resident memory. The ratio is llama.cpp's time over weft's.", ""]
        lines += [f"| Model | Test | {names} | Ratio | Target | Met |", "|---|---|--:|--:|--:|--:|---|---|", *starts]
    return "\n".join(lines)
