from abtransforms.cli import main

main()
