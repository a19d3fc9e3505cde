"""An alias that released programs import and run. The code is in `whenabouts.results.schema`."""

from whenabouts.results.schema import SCHEMA_FILE, main

__all__ = ["SCHEMA_FILE"]

if __name__ == "__main__":
    main()
