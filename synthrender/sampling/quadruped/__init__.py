"""How a quadruped of any species stands, steps and looks about through a clip."""
