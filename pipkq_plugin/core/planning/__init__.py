"""Planning: cost matrices, service areas, access and the choice of sites."""
