from dronewatch.cli import main

main()
