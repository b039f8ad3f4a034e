"""The `phicurve` program, and `python -m phicurve`."""

import sys


def main() -> None:
    """Nothing is imported before Ctrl-C is heeded, so the statuses are spelled out here."""
    try:
        from phicurve._packages import load_packages

        try:
            load_packages()
        except ImportError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
        # The pipes of a worker would take the numbers of standard streams that are closed.
        is_ready = None not in (sys.stdin, sys.stdout, sys.stderr)
        if is_ready and sys.argv[1:2] == ["check"] and {"-h", "--help"}.isdisjoint(sys.argv):
            from proofs_checks.running import pool

            pool.start_early("proofs_checks.engine.examination")
        from proofs_checks.cli import app

        app.main()
    except (KeyboardInterrupt, RuntimeError, ImportError) as error:
        if isinstance(error.__cause__ or error, KeyboardInterrupt):
            sys.exit(130)
        raise


if __name__ == "__main__":
    main()
