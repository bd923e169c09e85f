"""Trains SyDog's table: three networks under each regime, scored by PCK@0.1. Run it again to resume.

python benchmarks/sydog_table.py out/dogs out/dogs-test real/train real/test -o out/table

For StanfordExtra, give its .json as both REAL and REAL_TEST, with its split files beside it.
"""

from pathlib import Path

import click

from synthrender.errors import SynthrenderError
from synthrender.train import evaluate, train

_FRACTIONS = (0.1, 0.5, 1.0)


def column(model, synthetic, synthetic_test, real, real_test, folder, fine_tune_lr, **choices):
    def trained(name, data, **regime):
        train(data, folder / f"{model}-{name}.pt", model=model, **choices, **regime)
        return folder / f"{model}-{name}.pt"

    def pck(path, data=real_test):
        return evaluate(path, data, progress=False)["pck"]

    base = trained("synthetic", synthetic)
    yield "synthetic, tested on synthetic", pck(base, synthetic_test)
    yield "synthetic", pck(base)
    yield "real", pck(trained("real", real))
    for fraction in _FRACTIONS:
        yield (
            f"real and {fraction} of synthetic",
            pck(trained(f"mix{fraction}", real, mix=synthetic, fraction=fraction)),
        )
    yield "synthetic, fine-tuned on real", pck(trained("tuned", real, start_from=base, lr=fine_tune_lr))


@click.command(context_settings={"show_default": True})
@click.argument("synthetic")
@click.argument("synthetic_test")
@click.argument("real")
@click.argument("real_test")
@click.option("-o", "folder", type=Path, default="out/table", help="For the models.")
@click.option("--model", "models", multiple=True, default=("hourglass2", "hourglass8", "maskrcnn"))
@click.option("--epochs", type=int, help="For each run.")
@click.option("--minutes", type=float, help="For each run, in place of --epochs.")
@click.option("--batch-size", type=int)
@click.option("--workers", type=int)
@click.option("--fine-tune-lr", default=2.5e-4)
def main(models, **arguments):
    try:
        columns = [dict(column(model, **arguments)) for model in models]
    except SynthrenderError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"| Trained on | {' | '.join(models)} |\n|---{'|---' * len(models)}|")
    for regime in columns[0]:
        click.echo(f"| {regime} | " + " | ".join(f"{each[regime]:.1f}" for each in columns) + " |")


if __name__ == "__main__":
    main()
