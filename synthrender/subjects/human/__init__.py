"""Adult women's torsos: shape, skin, hair, clothes and poses."""
