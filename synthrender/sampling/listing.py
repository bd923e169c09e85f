"""The text of `synthrender options`."""

import textwrap

from synthrender.sampling.recipe import Recipe


def list_options(recipe: Recipe) -> str:
    def wrap(text: str) -> str:
        return textwrap.fill(text, 110, initial_indent="    ", subsequent_indent="    ")

    lines = []
    for name, setting in recipe.settings({}).items():
        option = recipe.options[name]
        lines.append(f"{name}={'auto' if setting is None else option.show(setting)}")
        lines.append(wrap(f"{option.help}; takes {option.accepts}".lstrip("; ")))
    for preset, values in recipe.presets.items():
        settings = recipe.settings({"preset": preset})
        lines += ["", f"The preset {preset} sets:"]
        lines.append(wrap(" ".join(f"{name}={recipe.options[name].show(settings[name])}" for name in values)))
    return "\n".join(lines)
