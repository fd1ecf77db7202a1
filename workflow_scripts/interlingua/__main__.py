from interlingua.cli import main

main()
