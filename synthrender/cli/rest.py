"""The command that draws a rest shape."""

from pathlib import Path
from typing import Any

import click

from synthrender.cli.settings import named_values


@click.command()
@click.argument("source", metavar="RECIPE|MODEL")
@click.option("-o", "--output", type=click.Path(path_type=Path, readable=False), default="rest.png")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Such as landmarks=FILE, to check yours.")
@click.option("--zoom", metavar="PLACE", help="Show only the place round a joint, a landmark, a number or X,Y,Z.")
@click.option("--span", type=float, metavar="METRES", help="The size of that place.  [default: a fifth of the shape]")
@click.option("--height", type=float, metavar="METRES", help="For a model file, as in load_model.")
@click.option("--forward", metavar="AXIS", help="Likewise.  [default: -y]")
@click.option("--up", metavar="AXIS", help="Likewise.  [default: z]")
def rest(
    source: str, output: Path, settings: tuple[str, ...], zoom: str | None, span: float | None, **placing: Any
) -> None:
    """Draw the rest shape with numbered points, joints and landmarks, to choose your own landmarks from."""
    from synthrender.jobs.rest import draw_rest_shape

    given = {name: value for name, value in placing.items() if value is not None}
    if table := draw_rest_shape(source, output, named_values(settings), zoom, span, **given):
        click.echo(table)
    click.echo(output)
