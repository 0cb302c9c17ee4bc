from lhp.cli import main

main()
