"""The values of `--set`."""

from synthrender.errors import SynthrenderError


def named_values(settings: tuple[str, ...]) -> dict[str, str]:
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise SynthrenderError(f"--set takes NAME=VALUE, not {malformed[0]!r}")
    return dict(setting.split("=", 1) for setting in settings)
