"""Shows how weft's time and memory grow with the job, or with --sweep how its speed grows with threads."""

import argparse
import json
import sys
from dataclasses import dataclass
from statistics import median

from compare import Finished, ProgramError, read_into_cache, seeded_model
from speed.programs import Weft, add_path_flags


@dataclass(frozen=True)
class Job:
    shape: str
    mix: str
    prompt: int = 0
    generation: int = 0
    depth: int = 0

    @property
    def name(self) -> str:
        test = f"pp{self.prompt}" if self.prompt else f"tg{self.generation}"
        return f"{self.shape} {self.mix} {test}" + (f" @ d{self.depth}" if self.depth else "")


@dataclass
class Cost:
    seconds: float
    work: float  # a prompt's multiply-adds, or a generation's bytes
    peak_bytes: float
    held_bytes: float  # the weights and the cache, which any runtime needs


def model_of(arguments: argparse.Namespace, shape: str, mix: str) -> str:
    model = seeded_model(arguments.writer, arguments.folder, shape, mix)
    read_into_cache(model)
    return str(model)


def costs_of(jobs: tuple[Job, Job], weft: Weft, arguments: argparse.Namespace) -> list[Cost]:
    """The first round also counts the work, in a second context, so its memory does not count."""
    rounds: list[list[Finished]] = []
    models = [model_of(arguments, job.shape, job.mix) for job in jobs]
    for turn in range(arguments.rounds):
        rounds.append([])
        for job, model in zip(jobs, models, strict=True):
            words = ["-p", f"1,{job.prompt}" if job.prompt else "0", "-n", str(job.generation), "-d", str(job.depth)]
            words += ["--no-warmup"] * bool(job.prompt) + ["--limits"] * (turn == 0)
            rounds[-1].append(weft.bench("-m", model, *words))
    costs = []
    for job, model, runs in zip(jobs, models, zip(*rounds, strict=True), strict=True):
        items, tokens = [json.loads(done.output)[-1] for done in runs], job.prompt + job.generation
        plan = json.loads(weft.ask("plan", "-m", model, "-dev", "none", "-c", str(job.depth + tokens), "--json"))
        seconds = median(tokens / item["avg_ts"] for item in items)
        work = tokens * items[0]["token_multiply_adds" if job.prompt else "token_bytes"]
        held = plan["devices"][0]["weights"] + plan["devices"][0]["cache"]
        costs.append(Cost(seconds, work, max(done.peak_bytes for done in runs[1:]), held))
    return costs


def print_growth(arguments: argparse.Namespace) -> None:
    shape, depth, (small, large) = arguments.context_shape, arguments.depth, arguments.shapes
    pairs = [
        (Job(shape, "Q8_0", prompt=depth), Job(shape, "Q8_0", prompt=10 * depth)),
        (Job(shape, "Q8_0", generation=64, depth=depth), Job(shape, "Q8_0", generation=64, depth=10 * depth)),
        (Job(small, "Q4_0", prompt=64), Job(large, "Q4_0", prompt=64)),
        (Job(small, "Q4_0", generation=16), Job(large, "Q4_0", generation=16)),
    ]
    print("| From | To | Seconds | Time grows | Work grows | Peak MB | Memory grows | Weights and cache grow |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for jobs in pairs:
        a, b = costs_of(jobs, Weft(arguments.weft, arguments.threads), arguments)
        print(
            f"| {jobs[0].name} | {jobs[1].name} | {a.seconds:.2f} to {b.seconds:.2f} | {b.seconds / a.seconds:.2f} "
            f"| {b.work / a.work:.2f} | {a.peak_bytes / 1e6:,.0f} to {b.peak_bytes / 1e6:,.0f} "
            f"| {b.peak_bytes / a.peak_bytes:.2f} | {b.held_bytes / a.held_bytes:.2f} |",
            flush=True,
        )


def print_sweep(arguments: argparse.Namespace) -> None:
    model = model_of(arguments, arguments.shapes[0], "Q4_0")
    runs: dict[int, list[list[dict[str, float]]]] = {}  # by the threads that were used, which the CPUs bound
    for _ in range(arguments.rounds):
        for threads in arguments.sweep:
            items = json.loads(Weft(arguments.weft, threads).bench("-m", model, "-n", "64", "--limits").output)
            runs.setdefault(items[0]["n_threads"], []).append(items)
    print("| Threads | pp512 | Speed-up | Of multiply-adds | tg64 | Speed-up | Of reads | Reads, GB/s |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    for threads, rounds in sorted(runs.items()):
        line = f"| {threads} |"
        for test, key in enumerate(("multiply_adds", "bytes")):
            speed, first = (median(items[test]["avg_ts"] for items in each) for each in (rounds, runs[min(runs)]))
            ceiling = max(items[test][f"limit_{key}"] for items in rounds)
            line += f" {speed:.1f} | {speed / first:.2f} | {speed * rounds[0][test][f'token_{key}'] / ceiling:.0%} |"
        print(f"{line} {ceiling / 1e9:.1f} |")


def counts(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--sweep", type=counts, metavar="N,...", help="thread counts to time the smaller shape with")
    parser.add_argument("--shapes", nargs=2, default=["1.1B", "8B"], metavar="SHAPE", help="the smaller and the larger")
    parser.add_argument("--context-shape", default="135M", help="the shape whose context grows")
    parser.add_argument("--depth", type=int, default=800, help="the context that grows tenfold")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each job")
    parser.add_argument("-t", "--threads", type=int, default=2, help="unless they are swept")
    add_path_flags(parser)
    arguments = parser.parse_args()
    if arguments.rounds < 2 or arguments.depth < 1:
        parser.error("--rounds must be at least 2, and --depth at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    (print_sweep if arguments.sweep else print_growth)(arguments)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ProgramError) as failure:
        sys.exit(str(failure))
