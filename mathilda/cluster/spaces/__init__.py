"""Elements together with their distance. `base.Space` is the interface; the other modules are its kinds."""
