import sys

from elevator_agents.cli import main

if __name__ == "__main__":
    sys.exit(main())
