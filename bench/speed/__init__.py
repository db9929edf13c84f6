"""The parts of targets.py: what is measured, how each program is called, and the table and chart."""
