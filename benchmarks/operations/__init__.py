"""What running unattended must show. `python -m benchmarks.operations --help` lists the checks."""
