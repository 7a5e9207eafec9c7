"""Run the benchmarks and print their ratios as Markdown tables."""

import importlib
import pkgutil
from pathlib import Path

import click

TOPICS = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name != "harness" and not module.name.startswith("_")
]


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option("--quick", is_flag=True, help="Skip the largest inputs.")
def main(topics: tuple[str, ...], quick: bool) -> None:
    """Time mfcourse and its peers in turn on the same inputs (by default, every topic)."""
    for topic in topics or TOPICS:
        print(f"\n## {topic}\n\n| Work | Ours | Peer | Ratio | Quality |\n|---|---|---|---|---|")
        for row in importlib.import_module(f"benchmarks.{topic}").run_benchmarks(quick):
            print(row, flush=True)


if __name__ == "__main__":
    main()
