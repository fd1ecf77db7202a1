import sys

from interlingua.workflow.warm import hand_over

if (status := hand_over(sys.argv[1:])) is not None:
    sys.exit(status)

from interlingua.cli import main

main()
