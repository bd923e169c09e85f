from synthrender.cli import main

main()
