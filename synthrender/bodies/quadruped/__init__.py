"""A four-legged body of any species: its data, and how it is posed."""
