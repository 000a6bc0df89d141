from stdetect.cli import main

main()
