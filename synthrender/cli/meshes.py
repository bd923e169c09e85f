"""The command that saves a sample's subjects as a mesh."""

from pathlib import Path

import click

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("index", type=int)
@click.option("-o", "--output", type=_PATH, default="mesh.glb", help="A rigged .glb or .gltf, or an .obj or .ply.")
@click.option("--fur", is_flag=True, help="Add the fur's strands; without them the skin has the coat's colours.")
@click.option("--recipe", metavar="FILE", help="The recipe, if it loads your own model. Only this needs Blender.")
def mesh(folder: Path, index: int, output: Path, fur: bool, recipe: str | None) -> None:
    """Save one sample's subjects as a mesh."""
    from synthrender.jobs.mesh import save_sample_mesh

    click.echo(save_sample_mesh(folder, index, output, recipe, fur))
