"""PyTorch's names, errors and printing. The order of a loader's batches is in `engine/loader`."""
