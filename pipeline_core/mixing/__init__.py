"""How well a pipeline of real size mixes its classes."""
