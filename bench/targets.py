"""Measures weft against its speed targets, beside llama.cpp and ik_llama.cpp, and prints the table and draws the chart.

Each case's rounds are saved as it ends, and a run goes on from the cases that are saved.
"""

import argparse
import json
import subprocess
import sys
import time
from fnmatch import fnmatch
from pathlib import Path

from compare import BUILD, ProgramError, read_into_cache, seeded_model
from speed.cases import CASES, Case
from speed.chart import chart
from speed.programs import IK, LLAMA_CPP, WEFT, Figures, Peer, Weft, add_path_flags
from speed.report import Record, markdown, results_of


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def version_of(weft: Weft) -> str:
    """With the commit of the checkout that it was built in, if there is one."""
    version = weft.ask("--version").split()[-1]
    try:
        done = subprocess.run(["git", "-C", weft.path.parent, "describe", "--always"], capture_output=True, text=True)
    except FileNotFoundError:
        return version
    return version if done.returncode else f"{version} ({done.stdout.strip()})"


def measure(case: Case, model: Path, weft: Weft, peers: list[Peer], rounds: int) -> Record:
    """weft counts its work and reads the ceilings in the first round, and reads them again after the last."""
    turns: dict[str, list[Figures]] = {}
    failures: dict[str, str] = {}
    programs: list[Weft | Peer] = [weft, *peers]
    read_into_cache(model)
    for turn in range(rounds):
        first = turn % len(programs)
        for program in programs[first:] + programs[:first]:
            if isinstance(program, Weft):
                turns.setdefault(WEFT, []).append(program.measure(case, model, count_work=turn == 0))
            elif program.name not in failures:
                try:
                    turns.setdefault(program.name, []).append(program.measure(case, model))
                except ProgramError as failure:
                    print(failure, file=sys.stderr)
                    failures[program.name] = str(failure)
                    del turns[program.name]
    ceilings = [figures for figures in turns[WEFT][0].values() if "limit_bytes" in figures][:1]
    if ceilings:
        ceilings.append(weft.ceilings())
    flags = {peer.name: {row.name: peer.flags(case, row) for row in case.rows} for peer in peers}
    return {"rounds": turns, "failures": failures, "ceilings": ceilings, "flags": flags}


def is_done(record: Record | None, shape: str, peers: list[Peer], arguments: argparse.Namespace) -> bool:
    return (
        record is not None
        and (record["shape"], record["threads"]) == (shape, arguments.threads)
        and len(record["rounds"][WEFT]) >= arguments.rounds
        and all(peer.name in record["rounds"] for peer in peers)
    )


def run_cases(arguments: argparse.Namespace, records: dict[str, Record]) -> None:
    weft = Weft(arguments.weft.resolve(), arguments.threads)
    folders = {LLAMA_CPP: arguments.llama_cpp, IK: arguments.ik}
    labels = {LLAMA_CPP: arguments.llama_cpp_version, IK: arguments.ik_version}
    peers = [Peer(name, folder.resolve(), arguments.threads) for name, folder in folders.items() if folder]
    for tool in (peer.folder / name for peer in peers for name in ("llama-bench", "llama-batched-bench")):
        if not tool.is_file():
            sys.exit(f"{tool} is missing")
    processor, version = json.loads(weft.ask("devices", "--json"))[0]["description"], version_of(weft)
    for case in arguments.cases or CASES:
        shape = arguments.shape or case.shape
        if not arguments.cases and is_done(records.get(case.name), shape, peers, arguments):
            continue
        began = time.monotonic()
        model = seeded_model(arguments.writer, arguments.folder.resolve(), shape, case.mix)
        record = measure(case, model, weft, peers, arguments.rounds)
        versions = {peer.name: name for peer in peers if (name := labels[peer.name] or ", ".join(peer.commits))}
        record |= {"shape": shape, "threads": arguments.threads, "processor": processor}
        records[case.name] = record | {"versions": {WEFT: version, **versions}}
        write_whole(arguments.results, json.dumps(records, indent=1) + "\n")
        print(f"{case.name}: {time.monotonic() - began:.0f} s", file=sys.stderr)


def read_cases(text: str) -> list[Case]:
    patterns = text.split(",")
    for pattern in patterns:
        if not any(fnmatch(case.name, pattern) for case in CASES):
            raise argparse.ArgumentTypeError(f"{pattern} is none of {', '.join(case.name for case in CASES)}")
    return [case for case in CASES if any(fnmatch(case.name, pattern) for pattern in patterns)]


def read_records(path: Path) -> dict[str, Record]:
    if not path.exists():
        return {}
    try:
        records = dict(json.loads(path.read_bytes()))
        if all("rounds" in record for record in records.values()):
            return records
    except (ValueError, TypeError):
        pass
    sys.exit(f"{path} holds something other than saved rounds")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    for peer in ("--llama-cpp", "--ik"):
        parser.add_argument(peer, type=Path, metavar="FOLDER", help="of its llama-bench and llama-batched-bench")
        parser.add_argument(f"{peer}-version", metavar="TEXT", help="to print, instead of the commit that it reports")
    parser.add_argument("--cases", type=read_cases, metavar="PATTERN,...", help="measure these anew, and no others")
    parser.add_argument("--report", action="store_true", help="measure nothing; print and draw what is saved")
    parser.add_argument("--results", type=Path, default=BUILD / "targets.json", help="where the rounds are saved")
    parser.add_argument("--chart", type=Path, default=BUILD / "targets.svg", help="the SVG file to write")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each program")
    parser.add_argument("-t", "--threads", type=int, default=2, help="for each program")
    parser.add_argument("--shape", help="in place of every case's own, such as 4M for a quick trial")
    add_path_flags(parser)
    arguments = parser.parse_args()
    if arguments.rounds < 1 or arguments.threads < 1:
        parser.error("--rounds and --threads must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    records = read_records(arguments.results)
    if not arguments.report:
        run_cases(arguments, records)
    if not records:
        sys.exit(f"nothing is saved in {arguments.results}")
    print(markdown(records))
    if drawn := chart(results_of(records)):
        write_whole(arguments.chart, drawn)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ProgramError) as failure:
        sys.exit(str(failure))
