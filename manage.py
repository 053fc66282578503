#!/usr/bin/env python
from roadqa.cli import main

if __name__ == "__main__":
    main()
