"""The order in which PyTorch's DataLoader delivers, with or without workers.

    loader      what the program has built, and what a loop over it asks of the program's code
    fetcher     how one process builds a batch, an example at a time
    iterators   a loop in the program's own process, and one with workers
    observer    what they report

PyTorch's version is in torch/utils/data/dataloader.py.
"""
