"""`python -m phicurve`."""

from proofs_checks.cli.app import main

if __name__ == "__main__":
    main()
