"""The parts of `home_writer.py`."""
