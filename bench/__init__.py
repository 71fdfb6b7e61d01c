"""The benchmarks. Each module in this folder is one, and bench/run finds it by itself.

A module has a docstring, whose first line is its title and whose rest is its method, and a function
`run(bench: Session) -> None`. It may set `PACKAGES` to the lists in scripts/packages that it needs
beyond `bench`.
"""
