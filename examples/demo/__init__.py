"""The scenes of the demo, which `demo_home.py` plays in order."""
