"""All that is not the subject: grounds, skies, rooms, props and the photographer."""
