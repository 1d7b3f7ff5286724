"""`python app.py` starts the dashboard, with the options of the `granviz` command."""

from granviz.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
