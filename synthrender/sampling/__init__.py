"""All that is drawn at random: options, recipes, the priors of bodies, and surroundings."""
