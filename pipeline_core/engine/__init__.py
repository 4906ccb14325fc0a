"""The simulation: queues, threads and dataset stages. Start reading at `world.py`."""
