"""Labels, computed from the very vertices that are drawn. No render engine takes part, so all engines agree."""
